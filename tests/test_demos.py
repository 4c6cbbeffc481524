import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lmapps.metrics.word_errors import spoken_words, word_errors

ROOT = Path(__file__).parents[1]


@pytest.fixture
def lines_of(capsys, monkeypatch):
    def run(demo):
        monkeypatch.syspath_prepend(ROOT / "demos")
        runpy.run_path(str(ROOT / "demos" / f"{demo}.py"))
        return capsys.readouterr().out.splitlines()

    return run


@pytest.mark.parametrize(
    ("demo", "winners"),
    [
        ("speech", ["I ate a cherry", "it is hard to recognize speech"]),
        ("translation", ["we are very hungry today .", "she took a photo of the white house ."]),
    ],
)
def test_the_right_hypotheses_win(lines_of, demo, winners):
    assert [line[8:] for line in lines_of(demo) if line.startswith("Winner: ")] == winners


def test_the_page_improves(lines_of):
    lines, truth = lines_of("ocr_page"), (ROOT / "data/samples/page.txt").read_text().split()
    readings = [[word for line in lines[at::3] for word in line.split()[2:]] for at in (1, 2)]
    before, after = word_errors([truth, truth], readings)
    assert after < before


@pytest.fixture
def said(cli):
    """Speak a sentence into clip.wav, in the folder that `cli` runs in."""
    pytest.importorskip("transformers")
    pytest.importorskip("soundfile")
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    said = "What time is the next train?"
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "150", "-w", "clip.wav", said], check=True)
    return said


def test_whisper_writes_beams_that_can_be_reranked(cli, said):
    beams = subprocess.check_output([sys.executable, ROOT / "demos/whisper_beams.py", "clip.wav"])
    assert len(json.loads(beams)["hypotheses"]) == 10
    assert spoken_words([cli("rerank", "-", stdin=beams).out]) == spoken_words([said])


@pytest.mark.usefixtures("said")
def test_audio_is_transcribed_through_a_pipeline():
    shown = subprocess.check_output([sys.executable, ROOT / "demos/transcribe.py", "clip.wav"])
    assert shown.decode().splitlines()[-1] == "Guided: WHAT TIME IS THE NEXT TRAIN"


def test_the_tour_shows_what_it_teaches(lines_of):
    lines = lines_of("tour")
    assert sum(line.startswith("## ") for line in lines) == 9
    (bigrams, _), (_, perplexities) = (
        [
            [float(cell) for cell in line.split()[1:]]
            for line in lines
            if line.startswith(f"{name} ")
        ]
        for name in ("mle", "kneser-ney")
    )
    assert bigrams[0] > bigrams[1] == bigrams[2] == 0
    assert perplexities == sorted(perplexities, reverse=True)
    assert "I got a letter form my frend. -> I got a letter from my friend." in lines
    assert "The boys found the cave. -> Tom Sawyer" in lines
