"""The cockpit and the HTTP service. Only `gossamer serve` imports this package."""
