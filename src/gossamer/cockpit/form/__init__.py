"""The campaign form: from what was typed to a spec and back."""

from gossamer.cockpit.form.spec_form import LABELS, SpecForm

__all__ = ["LABELS", "SpecForm"]
