import numpy as np

import phonate
from phonate.audio.encode import encode
from phonate.audio.fingerprint import fingerprint, first_copies
from phonate.dsp.voice.synthesis import Vowel, synthesise

RATE = 16_000


def firsts(recordings):
    return first_copies(np.array([fingerprint(audio) for audio in recordings])).tolist()


def copies_of(audio):
    half = audio.with_samples(audio.samples / (2 * np.abs(audio.samples).max()))
    hiss = np.random.default_rng(0).normal(0, half.samples.std() / 100, 9 * half.rate)
    coded = [
        ("ipod", "aac", None),
        ("adts", "aac", None),
        ("asf", "wmav2", 32_000),
        ("mp3", "libmp3lame", None),
    ]
    return [
        half.with_samples(half.samples / -3),
        half.resampled(11_025),
        half.with_samples(np.r_[np.zeros(half.rate // 2 + 1), half.samples]),
        half.with_samples(np.r_[hiss, half.samples, hiss]),
        *(
            phonate.load_audio(encode(half, container=box, codec=codec, bit_rate=bits))
            for box, codec, bits in coded
        ),
    ]


def test_takes_of_one_voice_at_one_pitch_are_told_from_copies():
    takes = [phonate.Audio(synthesise(Vowel(), seconds=2, rate=RATE, seed=seed), RATE) for seed in range(60)]
    assert firsts([*takes, *copies_of(takes[0])]) == [*range(60), *[0] * 8]


def test_real_recordings_match_their_copies_and_nothing_else(data):
    paths = sorted([*(data / "uams").rglob("*.wav"), *(data / "voiced").rglob("*.flac")])
    real = [phonate.load_audio(path) for path in paths]
    copied = range(0, len(real), 50)
    copies = [copy for index in copied for copy in copies_of(real[index])]
    assert firsts([*real, *copies]) == [*range(289), *np.repeat(copied, 8)]


def test_a_copy_of_a_copy_leads_to_the_original():
    angles = np.radians([0, 30, 60, 150])
    assert first_copies(np.c_[np.cos(angles), np.sin(angles)]).tolist() == [0, 0, 0, 3]
