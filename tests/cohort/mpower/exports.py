"""A small export with known answers. It spells every name itself, so that a slip in the schema shows."""

import pandas as pd

import phonate

START_MS = 1_425_902_400_000  # 2015-03-09 12:00 UTC
DAY_MS = 86_400_000
ITEMS = [
    f"MDS-UPDRS{number}"
    for number in "1.3 1.4 1.5 1.7 1.8 2.1 2.4 2.5 2.6 2.7 2.8 2.9 2.10 2.12 2.13 1.1".split()  # noqa: SIM905
]
BEFORE = "Immediately before Parkinson medication"
AFTER = "Just after Parkinson medication (at your best)"
NONE = "I don't take Parkinson medications"

# Each audio file holds its own handle as text, which stands in for its path here.
EXPECTED = """\
person,file,age,sex,device,parkinsons,depressed,mood_frequency,severity,severity_no_mood,severity_part2,\
smoked,medication_timing,room_file
ann,5001,67,female,iPhone 6,1,0,0,10,8,7,1,before,6001
ann,5002,67,female,iPhone 6,1,1,3,64,60,40,1,after,6002
ann,5003,67,female,iPhone 6,1,,,,,,1,other,6003
bob,5004,30,male,iPhone 6,0,1,1,,,,0,none,6004
cy,5005,,,iPhone 6,,,,0,0,0,,,6005
dee,5006,,,iPhone 6,,,,,,,,none,6006
"""


def row(record, person, day, answers):
    common = {"recordId": record, "healthCode": person, "createdOn": START_MS + round(day * DAY_MS)}
    return common | {"appVersion": "version 1.0, build 7", "phoneInfo": "iPhone 6"} | answers


def voice(number, person, day, timing=None):
    files = {"audio_audio.m4a": 5000 + number, "audio_countdown.m4a": 6000 + number}
    return row(f"rec-{number}", person, day, files | {"medTimepoint": timing})


def demographics(record, person, diagnosis, age=None, gender=None, smoked=None, year=None):
    answers = {"age": age, "gender": gender, "professional-diagnosis": diagnosis, "diagnosis-year": year}
    return row(record, person, 4, answers | {"smoked": smoked})


def pdq8(record, person, day, mood):
    return row(record, person, day, {f"PDQ8-{n}": mood if n == 3 else "Always" for n in range(1, 9)})


def updrs(record, person, day, rest, scores=None):
    named = {f"MDS-UPDRS{number}": score for number, score in (scores or {}).items()}
    return row(record, person, day, {"EQ-5D1": 80, "GELTQ-1a": 3} | dict.fromkeys(ITEMS, rest) | named)


def tables():
    return {
        "voice": [
            voice(2, "ann", 20, AFTER),
            voice(1, "ann", 0, BEFORE),
            voice(3, "ann", 100, "Another time"),
            voice(4, "bob", 5, NONE),
            voice(5, "cy", 6),
            voice(6, "dee", 7, NONE),
        ],
        "demographics": [
            demographics("d1", "ann", True, 67, "Female", True, 2009),
            demographics("d2", "bob", False, 30, "Male", False),
            demographics("d3", "cy", None, gender="Prefer not to answer"),
        ],
        "pdq8": [
            pdq8("p1", "ann", 1, "Never"),
            pdq8("p2", "ann", 25, "Often"),
            pdq8("p3", "bob", -2, "Occasionally"),
            pdq8("p4", "cy", 6, None),
        ],
        "updrs": [
            updrs("u1", "ann", -1, 0, {"1.1": 1, "1.3": 2, "2.1": 3, "2.10": 4}),
            updrs("u2", "ann", 22, 4),
            updrs("u3", "bob", 5, 1, {"2.10": None}),
            updrs("u4", "cy", 7, 0),
        ],
    }


def as_csv(frame, stem):
    frame.to_csv(stem.with_suffix(".csv"), index=False)


def in_cache(handle, record, column):
    return f"cache/{handle % 1000}/{handle}/{column}-9f3a{handle}.tmp"


def write(folder, content=None, *, save=as_csv, place=in_cache):
    """Save the tables under names that tell nothing, and return where each handle's file went."""
    content = content or tables()
    folder.mkdir(exist_ok=True)
    for number, rows in enumerate(content.values()):
        save(pd.DataFrame(rows).convert_dtypes(), folder / f"table{number}")
    paths = {}
    for one in content.get("voice", ()):
        for column in ("audio_audio.m4a", "audio_countdown.m4a"):
            path = paths[one[column]] = folder / place(one[column], one["recordId"], column)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(str(one[column]))
    return paths


def imported(folder, **options):
    """The cohort table as text cells, with what each file holds in place of its path."""
    path = phonate.import_mpower(folder, folder / "cohort.csv", **options).path
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    for column in ("file", "room_file"):
        table[column] = [name and (folder / name).read_text() for name in table[column]]
    return table


def imported_text(folder, **options):
    return imported(folder, **options).to_csv(index=False, lineterminator="\n")
