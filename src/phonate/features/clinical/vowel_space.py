"""How far apart a speaker's /a/, /i/ and /u/ lie. They draw together as the tongue and jaw move less."""

from collections.abc import Mapping

from phonate.core.errors import UsageError
from phonate.features.clinical.glossary import Measure

GLOSSARY = {
    "vowel_space_area_hz2": Measure(
        "Vowel space area", "Hz²", "Area of the three vowels' triangle in F1 and F2."
    ),
    "vowel_articulation_index": Measure(
        "Vowel articulation index",
        "",
        "(F2 of /i/ + F1 of /a/) / (F1 of /i/ + F1 of /u/ + F2 of /u/ + F2 of /a/).",
    ),
}

Measures = Mapping[str, float]


def vowel_space_of(a: Measures, i: Measures, u: Measures) -> dict[str, float]:
    """From each vowel's `f1_hz` and `f2_hz`.

    >>> corners = [(800, 1200), (300, 2300), (300, 800)]
    >>> vowel_space_of(*({"f1_hz": f1, "f2_hz": f2} for f1, f2 in corners))["vowel_space_area_hz2"]
    375000.0
    """
    (a1, a2), (i1, i2), (u1, u2) = ((vowel["f1_hz"], vowel["f2_hz"]) for vowel in (a, i, u))
    if a1 <= max(i1, u1) or i2 <= u2:
        raise UsageError(
            f"These do not sound like /a/, /i/ and /u/ in that order: F1 is {a1:.0f}, {i1:.0f} and {u1:.0f} Hz, and "
            f"F2 {a2:.0f}, {i2:.0f} and {u2:.0f} Hz. F1 should be highest in /a/, and F2 higher in /i/ than in /u/."
        )
    area = abs(i1 * (a2 - u2) + a1 * (u2 - i2) + u1 * (i2 - a2)) / 2
    return dict(zip(GLOSSARY, (area, (i2 + a1) / (i1 + u1 + u2 + a2)), strict=True))
