"""Whether a language tag (BCP 47) names a real language and region."""

import re

# The two-letter codes of ISO 639-1 and of ISO 3166-1, with Kosovo's.
_LANGUAGES = """
aa ab ae af ak am an ar as av ay az ba be bg bh bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en eo es
et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka kg ki kj
kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv
ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti
tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
"""
_REGIONS = """
ad ae af ag ai al am ao aq ar as at au aw ax az ba bb bd be bf bg bh bi bj bl bm bn bo bq br bs bt bv bw by bz ca cc cd
cf cg ch ci ck cl cm cn co cr cu cv cw cx cy cz de dj dk dm do dz ec ee eg eh er es et fi fj fk fm fo fr ga gb gd ge gf
gg gh gi gl gm gn gp gq gr gs gt gu gw gy hk hm hn hr ht hu id ie il im in io iq ir is it je jm jo jp ke kg kh ki km kn
kp kr kw ky kz la lb lc li lk lr ls lt lu lv ly ma mc md me mf mg mh mk ml mm mn mo mp mq mr ms mt mu mv mw mx my mz na
nc ne nf ng ni nl no np nr nu nz om pa pe pf pg ph pk pl pm pn pr ps pt pw py qa re ro rs ru rw sa sb sc sd se sg sh si
sj sk sl sm sn so sr ss st sv sx sy sz tc td tf tg th tj tk tl tm tn to tr tt tv tw tz ua ug um us uy uz va vc ve vg vi
vn vu wf ws ye yt za zm zw xk
"""
_TAG = (
    r"([a-z]{2,3})(?:(?<=zh)-(?:cmn|yue|nan|hak|wuu))?(?:-[a-z]{4})?(?:-([a-z]{2})|-\d{3})?"
    r"(?:-[a-z\d]{5,8}|-\d[a-z\d]{3})*(?:-[a-z\d](?:-[a-z\d]{1,8})+)?"
)
_MISTAKES = {
    "jp": "ja", "cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "ua": "uk", "vn": "vi", "us": "en-US", "gb": "en-GB",
    "iw": "he", "in": "id", "ger": "de", "fre": "fr", "dut": "nl", "chi": "zh", "cze": "cs", "gre": "el",
}  # fmt: skip


def fault_in_tag(tag: str) -> str | None:
    """Three-letter languages pass, unless they have a code of two."""
    if not (parts := re.fullmatch(_TAG, tag.lower(), re.ASCII)):
        return "its parts need a hyphen between them" if "_" in tag else "it is not a language code"
    language, region = parts.groups()
    if meant := _MISTAKES.get(language) or (len(language) == 3 and _shorter(language)):
        return f'"{language}" is not the code of a language; use "{meant}"'
    if len(language) == 2 and language not in _LANGUAGES.split():
        return f'"{language}" is not the code of a language'
    if region and region not in _REGIONS.split():
        return f'"{region.upper()}" is not the code of a country' + '; use "GB"' * (region == "uk")
    return None


def _shorter(language: str) -> str | None:
    from icu4py.locale import Locale

    return code if len(code := Locale(language).language) == 2 else None
