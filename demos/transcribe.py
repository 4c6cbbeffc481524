"""Turn audio files into text, with wav2vec2 alone and with the n-gram model in its search.

pip install torch transformers soundfile
python demos/transcribe.py clip.wav --hotword Okoro
"""

import argparse
from pathlib import Path

import soundfile
from scipy.signal import resample_poly
from transformers import pipeline

from lmapps import CtcDecoder

CHUNK_SECONDS = 20  # the model's memory grows with the square of what it hears at once


def main() -> None:
    parser = argparse.ArgumentParser(description="Transcribe audio files.")
    parser.add_argument("audio", nargs="+", type=Path)
    parser.add_argument("--model", default="facebook/wav2vec2-base-960h")
    parser.add_argument("--hotword", action="append", help="a name or term to favour")
    options = parser.parse_args()

    alone = pipeline("automatic-speech-recognition", options.model)
    guided = pipeline(
        "automatic-speech-recognition",
        alone.model,
        tokenizer=alone.tokenizer,
        feature_extractor=alone.feature_extractor,
        decoder=CtcDecoder(alone.tokenizer.get_vocab(), hotwords=options.hotword),
    )
    for path in options.audio:
        try:
            channels, rate = soundfile.read(path, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise SystemExit(f"{path}: {error}") from error
        audio = resample_poly(channels.mean(axis=1), alone.feature_extractor.sampling_rate, rate)
        for name, transcribe in (("Alone: ", alone), ("Guided:", guided)):
            print(name, transcribe(audio, chunk_length_s=CHUNK_SECONDS)["text"])


if __name__ == "__main__":
    main()
