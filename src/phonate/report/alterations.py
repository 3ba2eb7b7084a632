"""The simulated rooms and equipment of `features.alterations`, in words."""

from phonate.evaluation.binary.steadiness import Response

_TITLES = {"microphone": "another microphone", "noise": "background noise", "codec": "compression"}


def title(response: Response) -> str:
    if "distance_m" in response.settings:
        return f"a room at {100 * response.settings['distance_m']:.0f} cm"
    return _TITLES[response.alteration]


def described(response: Response) -> str:
    settings = response.settings
    match response.alteration:
        case "microphone":
            return f"uneven by {settings['ripple_db']:g} dB, weak below {settings['cutoff_hz']:g} Hz"
        case "noise":
            return f"pink, {settings['below_db']:g} dB below the recording"
        case "codec":
            return f"Opus at {settings['bit_rate'] / 1000:g} kbit/s"
    return f"{settings['volume_m3']:g} m³, echo lasting {settings['rt60_s']:g} s"
