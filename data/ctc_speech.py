"""Make the speech on which the CTC decoder's defaults are chosen, as a speech model's logits.

pip install torch transformers piper-tts; python -m data.ctc_speech
"""

import json
import random
import re
from collections.abc import Iterator

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy.signal import fftconvolve, resample_poly
from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

from data.packages import WORK
from data.scans import held_out_prose
from lmapps.evaluation.config import EXAMPLE
from lmapps.metrics.word_errors import spoken_words
from lmapps.text.files import TextFile

FOLDER = WORK / "ctc"
MODEL, RATE = "facebook/wav2vec2-base-960h", 16_000
VOICES = "en_US-ljspeech-medium", "en_US-john-medium"
SENTENCES, LENGTHS = 420, range(6, 26)
SIGNAL_TO_NOISE = 3, 18  # in decibels
_PLAIN = re.compile(r"[A-Za-z ,;:.!?'\"]+")


def sentences() -> Iterator[str]:
    """Two thirds are from novels, and the rest from prose of today. No built-in model saw them."""
    novels = " ".join(TextFile(EXAMPLE.with_name("train.txt.gz")).lines())
    for text, share in ((novels, 2 / 3), (" ".join(held_out_prose()), 1 / 3)):
        text = text.replace("Mrs.", "Missus").replace("Mr.", "Mister")
        found = (
            each for each in re.split(r"(?<=[a-z]{2}[.!?])\"? ", text) if _PLAIN.fullmatch(each)
        )
        usable = sorted({each for each in found if len(each.split()) in LENGTHS})
        yield from random.Random(0).sample(usable, round(share * SENTENCES))


def voice(name: str) -> PiperVoice:
    locale, speaker, quality = name.split("-")
    stem = f"en/{locale}/{speaker}/{quality}/{name}.onnx"
    return PiperVoice.load(
        *(hf_hub_download("rhasspy/piper-voices", stem + end) for end in ("", ".json"))
    )


def spoken(text: str, speaker: PiperVoice, rng: np.random.Generator) -> np.ndarray:
    """Read aloud at some pace and pitch, in a room that echoes."""
    chunks = speaker.synthesize(text, SynthesisConfig(length_scale=rng.uniform(0.8, 1.1)))
    audio = np.concatenate([chunk.audio_float_array for chunk in chunks])
    audio = resample_poly(audio, round(rng.uniform(66, 80)), 100)  # 72 keeps the pitch
    room = rng.normal(0, 0.03, 3000) * np.exp(-np.arange(3000) / rng.uniform(200, 900))
    room[0] = 1
    return fftconvolve(np.pad(audio, RATE // 4), room)


def noisy(audio: np.ndarray, other: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add hiss, and the murmur of another utterance played backwards."""
    murmur = sum(
        np.resize(np.roll(other[::-1], rng.integers(len(other))), len(audio)) for _ in range(4)
    )
    noise = murmur / murmur.std() + rng.normal(0, rng.uniform(0.2, 1), len(audio))
    return audio + noise / noise.std() * audio.std() * 10 ** (-rng.uniform(*SIGNAL_TO_NOISE) / 20)


def main() -> None:
    processor, model = (
        Wav2Vec2Processor.from_pretrained(MODEL),
        Wav2Vec2ForCTC.from_pretrained(MODEL),
    )
    (FOLDER / "logits").mkdir(parents=True, exist_ok=True)
    (FOLDER / "vocab.json").write_text(json.dumps(processor.tokenizer.get_vocab()))
    speakers, rng, texts = list(map(voice, VOICES)), np.random.default_rng(0), list(sentences())
    random.Random(0).shuffle(texts)
    earlier = spoken(texts[-1], speakers[0], rng)
    with (FOLDER / "references.txt").open("w") as references, torch.inference_mode():
        for number, text in enumerate(texts):
            audio = spoken(text, speakers[number % len(speakers)], rng)
            inputs = processor(noisy(audio, earlier, rng), sampling_rate=RATE, return_tensors="pt")
            logits, earlier = model(inputs.input_values.float()).logits[0].numpy(), audio
            np.save(FOLDER / "logits" / f"{number:03}.npy", logits)
            print(f"{number:03}", *spoken_words([text])[0], file=references, flush=True)


if __name__ == "__main__":
    main()
