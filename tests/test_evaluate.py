import json
import re
from base64 import b64decode
from html.parser import HTMLParser
from itertools import chain
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from data.bundled.runs import SAMPLE, runs_of, sampled, unlearned
from lmapps import NgramModel, evaluate
from lmapps.evaluation.candidates import Candidate
from lmapps.evaluation.config import EXAMPLE
from lmapps.evaluation.overlap import found_in
from lmapps.metrics.word_errors import spoken_words
from lmapps.text.files import TextFile
from tests.conftest import zipf_lines

TRAIN, TEST = zipf_lines(0, 600, 200), zipf_lines(1, 80, 200)
RERANK = "rerank: synthetic speech"
CORPUS = '[corpus]\ntrain = "train.txt"\ntest = "test.txt"\ntokenizer = "whitespace"\n'


@pytest.fixture
def run(cli, tmp_path):
    for name, lines in (("train", TRAIN), ("test", TEST)):
        (tmp_path / f"{name}.txt").write_text("\n".join(lines) + "\n")

    def invoke(config, *options):
        (tmp_path / "e.toml").write_text(config, encoding="utf-8")
        return cli("evaluate", "e.toml", *options)

    return invoke


def results_of(outcome):
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.pictures = set(), "", {}
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            found = dict(attributes)
            self.pictures[found["alt"]] = b64decode(
                found["src"].removeprefix("data:image/svg+xml;base64,")
            )

    def handle_data(self, data):
        self.text += data


def test_the_bundled_example_reports_everything(bundled_results):
    report = bundled_results.as_json()
    found = {each["task"]: each for each in report["correlations"]}
    assert found.keys() >= {"spelling", RERANK, "classify"}
    assert found[RERANK]["better"] > 30 and found[RERANK]["spearman"] > 0.7
    for model in report["models"]:
        figures = [each for task in model["tasks"].values() for each in task.values()]
        for each in (model["perplexity"], model["cross_entropy"], model["unknown_rate"], *figures):
            assert each["low"] <= each["value"] <= each["high"]
        assert list(model["tasks"]["spelling"]) == ["F0.5", "precision", "recall"]
    gaps = {(e["model"], e["against"]): e for e in report["differences"]["tasks"][RERANK]}
    for poor in ("kneser-ney 1-gram", "laplace 3-gram", "kneser-ney 3-gram, 10%"):
        assert gaps[poor, "kneser-ney 3-gram"]["low"] > 0
    gaps = {(e["model"], e["against"]): e for e in report["differences"]["tasks"]["spelling"]}
    assert gaps["laplace 3-gram", "kneser-ney 3-gram"]["high"] < 0
    assert {
        "Learning curves",
        "Perplexity by order and smoother",
        f"Perplexity against {RERANK}",
        "Perplexity against spelling (generated errors)",
    } <= set(Page(bundled_results.as_html()).pictures)


def test_nothing_built_in_has_learned_from_the_bundled_text():
    def met(texts):
        probes = sampled(np.concatenate(list(map(runs_of, texts))))
        return np.isin(probes, np.load(SAMPLE))

    for part in ("train", "dev", "test"):
        paragraphs = list(TextFile(EXAMPLE.with_name(f"{part}.txt.gz")).lines())
        assert len(is_met := met(paragraphs)) >= 10 and not is_met.any()
        if part != "train":  # phrases are too short to check by themselves
            text = " ".join(chain(*spoken_words(paragraphs)))
            lists = TextFile(EXAMPLE.with_name(f"speech.{part}.jsonl.gz")).records()
            assert all(record["reference"] in text for _, record in lists)
        if part != "dev":
            records = TextFile(EXAMPLE.with_name(f"books.{part}.jsonl.gz")).records()
            assert len(is_met := met(each["text"] for _, each in records)) >= 10
            assert not is_met.any()
    trained_on = "He looked at Alice, and tried to speak, but for a minute or two sobs choked his"
    assert met([f"{trained_on}\nvoice.".upper()]).any()
    assert met(["Then he went along the beach till he came to the Whale."]).any()  # held out


def test_the_recipe_drops_a_quotation_and_refuses_a_known_book():
    paragraphs = [" ".join(f"w{number}x{place}" for place in range(12)) for number in range(20)]
    quoted = np.sort(runs_of("He said: " + " ".join(paragraphs[0].split()[2:10])))
    assert unlearned("Book", paragraphs, quoted) == paragraphs[1:]
    with pytest.raises(SystemExit, match="Book is training text"):
        unlearned("Book", paragraphs, np.sort(runs_of(" ".join(paragraphs[:5]))))


def test_a_model_under_two_names_shows_no_clear_difference(run):
    config = CORPUS + "[[models]]\nname = 'a'\n[[models]]\nname = 'b'\n[tasks]"
    assert "no clear difference (-0.0% to +0.0%)" in run(config, "-o", "r.html").out


def test_the_documented_plugin_task_is_paired(run, monkeypatch):
    page = (Path(__file__).parents[1] / "docs/plugins.md").read_text(encoding="utf-8")
    exec(re.findall(r"```python\n(.*?)```", page, re.S)[-1], names := {})
    monkeypatch.setattr("lmapps.apps.rerank.task.RerankTask", names["WordOrderTask"])
    config = CORPUS + "[[models]]\nname = 'a'\n[[models]]\nname = 'b'\n[tasks.rerank]"
    report = results_of(run(config, "--format", "json"))
    own = report["models"][0]["tasks"]["rerank"]["accuracy"]
    (gap,) = report["differences"]["tasks"]["rerank"]
    assert own["high"] - own["low"] > 10 and gap["high"] - gap["low"] < 0.001


def test_perplexity_is_that_of_the_same_model_trained_alone(run):
    config = CORPUS + "keep_overlap = true\n[[models]]\norder = 2\nsmoothing = 'katz'\n[tasks]"
    (found,) = results_of(run(config, "--format", "json"))["models"]
    expected = NgramModel.train(TRAIN, 2, "katz", tokenizer="whitespace").evaluate(TEST)
    assert found["perplexity"]["value"] == pytest.approx(expected.perplexity)
    assert found["unknown_rate"]["value"] == pytest.approx(100 * expected.unknown / expected.tokens)


def test_sizes_share_a_vocabulary_and_other_vocabularies_are_kept_apart(run, tmp_path):
    NgramModel.train(TRAIN[:50], tokenizer="whitespace").save(tmp_path / "small.lm")
    models = (
        "[[models]]\nsize = [500, 0.5, 1]\n[[models]]\nmin_count = 5\n[[models]]\npath = 'small.lm'"
    )
    report = results_of(run(CORPUS + models, "--format", "json"))
    assert [model["vocabulary"] for model in report["models"]] == list("AAABC")
    assert 480 < report["models"][0]["training_words"] <= 500
    assert all(each["models"] == 3 for each in report["correlations"])
    assert "not comparable" in " ".join(report["notes"])


def test_a_model_that_does_not_suit_a_task_is_explained(run, tmp_path):
    (tmp_path / "clean.txt").write_text("The weather was pleasant throughout the afternoon.\n" * 40)
    config = CORPUS + "[models]\nsmoothing = 'mle'\n[tasks.spelling]\ntest = 'clean.txt'"
    (model,) = results_of(run(config, "--format", "json", "-o", "r.html"))["models"]
    assert model["perplexity"]["value"] is None
    assert "maximum-likelihood" in model["skipped"]["spelling"]


def test_overlap_is_found_whatever_the_case_punctuation_and_wrapping():
    training = [
        "It was a bright and windy day in\n",
        "early March. Nobody came to the door at all.",
    ]
    texts = [
        "it was a BRIGHT, and windy day in early march",
        "nobody came to the door",
        "It was a bright and windy day in early May",
        "early March",
        "It was a dark and quiet night in early March",
        "",
    ]
    assert found_in(texts, training).tolist() == [True, True, True, False, False, False]


def test_overlapping_text_is_left_out_and_reported(run, tmp_path):
    (tmp_path / "train.txt").write_text("the cat sat on the mat all day\nthe dog ran\n")
    (tmp_path / "test.txt").write_text("the cat sat on the mat all day\nthe dog sat\n")
    report = results_of(run(CORPUS + "[models]\norder = 2\n[tasks]", "--format", "json"))
    model = NgramModel.train(tmp_path / "train.txt", 2, tokenizer="whitespace")
    assert report["models"][0]["perplexity"]["value"] == pytest.approx(
        model.perplexity("the dog sat")
    )
    assert "1 of 2 test items overlap" in report["notes"][0]


def test_test_references_do_not_steer_the_reranker(run, tmp_path):
    def lists(name, prefers_common):
        hypotheses = [{"text": "w150 w170", "score": 0.0}, {"text": "w0 w0", "score": -0.1}]
        record = {"hypotheses": hypotheses, "reference": hypotheses[prefers_common]["text"]}
        (tmp_path / name).write_text((json.dumps(record) + "\n") * 20)

    lists("dev.jsonl", False), lists("test.jsonl", True)
    config = CORPUS + "[models]\n[tasks.rerank]\ntest = 'test.jsonl'\ndev = 'dev.jsonl'"
    (model,) = results_of(run(config, "--format", "json"))["models"]
    assert model["tasks"]["rerank"]["word error rate"]["value"] == 100


def test_users_text_stays_text(run, tmp_path):
    name = "_<script>x</script> $\\frac & \x1b[2J 語"
    config = (
        f"title = {json.dumps(name)}\n{CORPUS}[models]\nname = {json.dumps(name)}\norder = [1, 2]"
    )
    assert run(config + "\n[tasks]", "-o", "r.html").status == 0
    page = Page((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert "script" not in page.tags and "\x1b" not in page.text
    assert "<script>x</script> $\\frac &" in page.text
    for svg in page.pictures.values():
        assert "_<script>x</script> $\\frac" in "".join(ElementTree.fromstring(svg).itertext())


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("tokeniser = 'char'", "corpus.tokeniser: no such key; did you mean tokenizer?"),
        ("dev = 'nowhere.txt'", "corpus.dev: there is no"),
        ("normalize = 'upper'", "corpus: no normal"),
        (
            "[[models]]\n[[models]]\norders = [2]",
            "models[2].orders: no such key; did you mean order?",
        ),
        ("[models]\norder = [2, '3']", "models.order: expected int, got str"),
        ("[models]\norder = 0", "models.order: order must be"),
        ("[models]\nsmoothing = 'kneser'", "models.smoothing: no smoothing is called"),
        ("[models]\nalpha = 0.5", "models.alpha: kneser-ney smoothing takes no alpha"),
        ("[models]\ndiscount = 2", "models.discount: discount must"),
        ("[models]\nsize = 2.5", "models.size: give a share"),
        ("[models]\nsize = []", "models.size: the list is empty"),
        ("[models]\npath = 'test.txt'", "models.path: "),
        ("[tasks.speling]", "tasks.speling: no such key; did you mean spelling?"),
        ("[tasks.rerank]", "tasks.rerank.test: this key is required"),
        ("[tasks.classify]\ntrain = 'train.txt'\ntest = 'test.txt'", "tasks.classify: "),
        ("[[tasks.spelling]]\n[[tasks.spelling]]", "tasks.spelling[2].name: "),
        ("[tasks.spelling]\nerror_rate = 3", "tasks.spelling: error_rate is"),
        ("[[models]]\n[[models]]\norder = 'two'", "models[2].order: expected int, got str"),
        ("[models]\npath = 'english'\norder = 2", "models.order: no such key"),
        ("[models]\npath = 3", "models.path: expected str, got int"),
        ("[tasks]\nspelling = 3", "tasks.spelling: expected a table, got int"),
        ("[model]", "model: no such key; did you mean models?"),
        ("[models", "not valid TOML"),
    ],
)
def test_a_mistake_is_named_before_any_training(run, monkeypatch, addition, message):
    monkeypatch.setattr(Candidate, "trial", lambda *_: pytest.fail("training began"))
    outcome = run(CORPUS + addition)
    assert outcome.status == 2 and outcome.err.startswith(f"lmapps: e.toml: {message}")


def test_one_clean_file_is_enough(run, tmp_path):
    rng, words = (
        np.random.default_rng(0),
        ["the", "morning", "letter", "arrived", "before", "winter", "house", "garden"],
    )
    (tmp_path / "book.txt").write_text(
        "".join(" ".join(rng.choice(words, 12)) + ".\n" for _ in range(300))
    )
    outcome = run("corpus.train = 'book.txt'\nmodels.order = 2")
    assert outcome.status == 0 and "spelling (generated errors)" in outcome.out


def test_bits_a_byte_do_not_reward_a_small_vocabulary_or_rank_stems(tmp_path):
    (config := tmp_path / "e.toml").write_text(
        f"corpus.train = {json.dumps(str(EXAMPLE.with_name('dev.txt.gz')))}\n"
        "other_tasks = false\n"
        "[[models]]\norder = 2\nmin_count = [1, 100]\n[[models]]\nnormalize = 'stem'"
    )
    whole, small, stems = evaluate(config).models
    assert small.perplexity.value < whole.perplexity.value
    assert small.bits_a_byte.value > whole.bits_a_byte.value
    assert stems.bits_a_byte is None
