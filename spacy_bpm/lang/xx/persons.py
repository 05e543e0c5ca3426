"""The first and second persons of the languages whose pipelines do not always mark them.

Resolved text is worked out from the Doc alone, so it cannot ask the encoder as the linker does.
"""

import re

_KOREAN_PARTICLES = "(는|은|가|이|도|만|를|을|의|와|과|랑|로|에게|한테|께|보다|처럼|부터|까지).*"
_RUSSIAN_ENDINGS = "(й|я|ё|е|и|ю|его|ей|ему|им|ём|ем|их|ими)"

# For each language, patterns for "I", "we" and "you", with their possessives.
_FORMS = {
    "da": ("jeg|mig|min|mit|mine", "vi|os|vor(es|t|e)?", "du|dig|din|dit|dine|i|jer|jeres"),
    "de": (
        "ich|mich|mir|mein(ig)?(e[mnrs]?|s)?",
        "wir|uns|unse?r(ig)?(e[mnrs]?|[mn])?",
        "du|dich|dir|dein(ig)?(e[mnrs]?|s)?|euch|eue?r(ig)?(e[mnrs]?)?",
    ),
    "es": (
        "yo|me|mí|conmigo|mis?|mí[oa]s?",
        "nosotr[oa]s|nos|nuestr[oa]s?",
        "t[úei]|contigo|tus?|tuy[oa]s?|vos|vosotr[oa]s|os|vuestr[oa]s?|usted(es)?",
    ),
    "fr": (
        "j[e']|m[e'a]|moi(-même)?|mon|mes|mien(ne)?s?",
        "nous(-mêmes)?|n[oô]tres?|nos",
        "t[ue'a]|toi(-même)?|ton|tes|tien(ne)?s?|vous(-mêmes?)?|v[oô]tres?|vos",
    ),
    "it": ("io|m[ie']|mi[oae]|miei", "noi|nostr[oaie]", "t[uie']|tu[oae]|tuoi|voi|vostr[oaie]"),
    "ja": (
        "私|わたく?し|あたし|ワタシ|僕|ぼく|ボク|俺|おれ|オレ|わし|我|われ",
        "我々|われわれ|(私|わたし|僕|ぼく|俺|おれ|我|われ)(たち|達|ら|ども)",
        "(あなた|貴方|貴女|あんた|君|きみ|キミ|お前|おまえ|貴様)(たち|達|ら|方|がた)?",
    ),
    "ko": (
        f"[나난날내제전절]|[나내저제]{_KOREAN_PARTICLES}|[내제]게.?",
        "(우리|우린|우릴|저희).*",
        f"[너넌널네니]|[너네니]{_KOREAN_PARTICLES}|네게.?|(너희|당신|여러분|자네|그대).*",
    ),
    "nb": ("jeg|meg|mi(n|tt|ne)?", "vi|oss|vår[te]?", "du|deg|di(n|tt|ne)?|dere"),
    "nl": ("'k|ik|me|mij|mijne?|m'n", "w(e|ij)|ons|onze", "j(e|ij)|jouw?|jullie|uw?"),
    "pt": (
        "eu|me|mim|comigo|meus?|minhas?",
        "nós|conn?osco|noss[oa]s?",
        "t[uei]|contigo|teus?|tuas?|vós|vos|voss[oa]s?|vocês?",
    ),
    "ru": (
        f"я|меня|мне|мной|мо{_RUSSIAN_ENDINGS}",
        f"мы|нас|нами?|наш([ау]|{_RUSSIAN_ENDINGS})?",
        f"ты|теб[яе]|тобой|тво{_RUSSIAN_ENDINGS}|вы|вас|вами?|ваш([ау]|{_RUSSIAN_ENDINGS})?",
    ),
    "sv": (
        "jag|mig|mej|mi(n|tt|na)",
        "vi|oss|vår(t|a|an|at)?",
        "du|dig|dej|di(n|tt|na)|ni|er(t|a|an|at)?",
    ),
    "zh": ("(我|俺)(自己)?|本人", "[我咱俺][们們俩倆](自己)?|咱", "[你妳您][们們俩倆]?(自己)?"),
}
_MEANINGS = ((1, True), (1, False), (2, False))


def listed_person(lang: str, form: str) -> tuple[int, bool] | None:
    """Return the person of a pronoun in lower case, and whether it is "I", or None if unlisted."""
    patterns = zip(_FORMS.get(lang, ()), _MEANINGS, strict=False)
    return next((meaning for pattern, meaning in patterns if re.fullmatch(pattern, form)), None)
