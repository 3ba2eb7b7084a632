"""Every limit of voice detection and of the quality gate, as plain numbers that another gate can be given."""

# Frames that are surely voice ("seeds")
MIN_F0_HZ = 62.0  # just above mains hum
MAX_F0_HZ = 600.0
MIN_PERIODICITY = 0.5
CLEAR_PERIODICITY = 0.9
# The median third difference of pitch from one 10 ms to the next: small in a voice, even in tremor.
MAX_PITCH_BEND_ST = 0.6
BROAD_ABOVE_HZ = 500.0
MIN_BROAD_SHARE = 0.35
MIN_LEVEL_DBFS = -85.0
VOICE_RANGE_DB = 25.0

# From seeds to stretches of voice
MIN_SEEDS_S = 0.2
MIN_RUN_SEEDS_S = 0.1
MAX_GAP_S = 0.2
BACKGROUND_MARGIN_DB = 6.0

# Sounds that are periodic but no voice
MIN_SEED_SHARE = 0.3  # of the periodic frames
MIN_BEST_PERIODICITY = 0.75  # reached by a tenth of the seeds
RUMBLE_BELOW_HZ = 250.0
MAX_RUMBLE_SHARE = 0.99
MAX_TONE_SHARE = 0.985
MAINS_PITCHES_HZ = (50.0, 60.0, 100.0, 120.0, 150.0, 180.0)
MAINS_TOLERANCE = 0.008
MAINS_LOCK_S = 0.5  # a whole number of cycles of both 50 and 60 Hz
MAX_MAINS_LOCK = 0.95
MIN_PITCH_WANDER = 5e-5  # as a fraction, from one quarter of a second to the next

# Length
MIN_VOICE_S = 1.0
SHORT_VOICE_S = 2.0

# A held vowel
MIN_SYLLABLES = 3
SYLLABLE_DIP_DB = 10.0
STOP_DIP_DB = 15.0
MAX_DIPS_PER_S = 1.7
MAX_TIMBRE_CHANGE_DB = 3.5
MAX_TIMBRE_CHANGE_WITH_DIPS_DB = 2.4

# Clipping
CLIPPED_LEVEL = 0.99  # of the peak
MAX_CLIPPED_SHARE = 0.12
NOTED_CLIPPED_SHARE = 0.02

# Background
MIN_PAUSE_S = 0.3
MIN_VOICE_OVER_NOISE_DB = 15.0
NOTED_VOICE_OVER_NOISE_DB = 25.0
ROOM_PERCENTILE = 80.0
ROOM_METER_RANGE_DB = 60.0
MAX_ROOM_METER = 0.45

# Channel
MIN_BANDWIDTH_HZ = 2700.0
