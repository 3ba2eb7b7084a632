"""The limits that the graphs apply and that messages and the app also quote."""

RATE_HZ = 8000
"""The graphs analyse the voice at this rate, which every telephone and microphone can give."""
FRAME_RATE_HZ = 100

MIN_F0_HZ = 62.0  # just above mains hum
MAX_F0_HZ = 720.0
MIN_LEVEL_DBFS = -85.0
SILENCE_DBFS = -120.0

MIN_VOICE_S = 1.0
SHORT_VOICE_S = 2.0

CLIPPED_LEVEL = 0.99  # of the peak
MAX_CLIPPED_SHARE = 0.12
NOTED_CLIPPED_SHARE = 0.02

MIN_VOICE_OVER_NOISE_DB = 15.0
NOTED_VOICE_OVER_NOISE_DB = 25.0

MIN_BANDWIDTH_HZ = 2700.0

MAX_ECHO = 0.92
"""A model gives no score above this. Few real recordings have as much, however rough the voice."""
ECHO_OF_A_VOICE = 0.6
"""A rough voice can read this high with no room at all, so less than this tells nothing of where it was recorded."""

# A recording of the room is too loud, by the mPower app's rule, above this mean reading of a 60 dB meter.
ROOM_METER_RANGE_DB = 60.0
MAX_ROOM_METER = 0.45
