"""The names and answers that the four tables use."""

RECORD, PERSON, TIME, APP, PHONE = "recordId", "healthCode", "createdOn", "appVersion", "phoneInfo"

VOWEL, COUNTDOWN, MEDICATION = "audio_audio.m4a", "audio_countdown.m4a", "medTimepoint"
MEDICATION_TIMINGS = {
    "before": "Immediately before Parkinson medication",
    "after": "Just after Parkinson medication (at your best)",
    "other": "Another time",
    "none": "I don't take Parkinson medications",
}

DIAGNOSIS, AGE, GENDER, SMOKED = "professional-diagnosis", "age", "gender", "smoked"
DIAGNOSIS_YEAR, MEDICATION_YEAR = "diagnosis-year", "medication-start-year"
BRAIN_STIMULATION = "deep-brain-stimulation"

PDQ8_ITEMS = tuple(f"PDQ8-{number}" for number in range(1, 9))
PDQ8_MOOD = "PDQ8-3"
FREQUENCIES = ("Never", "Occasionally", "Sometimes", "Often", "Always")

UPDRS_PART1 = tuple(f"MDS-UPDRS1.{number}" for number in (1, 3, 4, 5, 7, 8))
UPDRS_PART2 = tuple(f"MDS-UPDRS2.{number}" for number in (1, 4, 5, 6, 7, 8, 9, 10, 12, 13))
UPDRS_ITEMS = UPDRS_PART1 + UPDRS_PART2
UPDRS_MOOD = "MDS-UPDRS1.3"
MAX_ANSWER = 4

# How far a survey may lie from a recording, by default. PDQ-8 asks about the last month.
WINDOW_DAYS = 30

VOICE, DEMOGRAPHICS, PDQ8, UPDRS = "voice", "demographics", "PDQ-8", "UPDRS"
# A table is of a kind if it has any of these columns.
TELLING_COLUMNS = {
    VOICE: (VOWEL, COUNTDOWN),
    DEMOGRAPHICS: (DIAGNOSIS, DIAGNOSIS_YEAR, GENDER),
    PDQ8: PDQ8_ITEMS,
    UPDRS: UPDRS_ITEMS,
}

# In `appVersion`, so that the mark survives renaming, filtering and converting the tables.
SIMULATED = "simulated"
