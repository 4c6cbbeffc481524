"""`lmapps filter`: formats, selection, folders, resuming and bad input."""

import gzip
import json
import os
import random
import sys
from compression import zstd
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from lmapps import DocumentScorer, InputError, NgramModel, filter_documents
from lmapps.apps.filter.selection import Selection, best_share
from lmapps.text import files
from tests.conftest import zipf_lines

TEXTS = [*zipf_lines(1, 58), "", "w1"]
RECORDS = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]
MODEL = NgramModel.train(zipf_lines(0))


def write(path, records):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(json.dumps(each) + "\n" for each in records))


def read(*paths):
    return [json.loads(line) for path in paths for line in files.TextFile(path).lines()]


def ids(*paths):
    return [record["id"] for record in read(*paths)]


def best(count):
    return sorted(DocumentScorer(MODEL).perplexities(TEXTS).argsort(kind="stable")[:count])


@pytest.fixture
def run(cli, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_SIZE", 200)
    MODEL.save("m.lm")
    write("all.jsonl", RECORDS)
    for number, name in enumerate(("a", "b", "sub/c")):
        write(f"in/{name}.jsonl", RECORDS[20 * number :][:20])
    return lambda line, **more: cli("filter", "--model", "m.lm", *line.split(), **more)


def parts(folder):
    return [Path(folder, f"{name}.jsonl") for name in ("a", "b", "sub/c")]


@pytest.mark.parametrize(
    "expected",
    [
        '{"n":123456789012345678901234567890,"x":1.50E+2,"text":"w1", "perplexity": @}',
        '{ "t\\u0065xt" : "w1", "é": "\\u00e9\\/", "b": NaN, "c": "\\ud83d" , "perplexity": @}',
        '{"m": {"perplexity": 1}, "s": "\\"perplexity\\": 2\\\\", "text": "w1", "perplexity": @}',
    ],
)
def test_every_other_byte_is_kept(run, expected):
    line = expected.replace(', "perplexity": @', "")
    score = repr(DocumentScorer(MODEL).perplexity("w1"))
    assert run("-", stdin=f"\ufeff{line} \r\n\r\n{line}").out == 2 * f"{expected}\n".replace(
        "@", score
    )


def test_an_old_score_is_replaced_in_its_place(run):
    rng, values = random.Random(0), [1, None, "a\\", '",}', [1, {"perplexity": "]"}], "perplexity"]
    records = []
    for _ in range(200):
        keys = rng.sample(["a", "perplexity", "perplexity2", '"perplexity', "text"], 5)
        records.append({key: "w1" if key == "text" else rng.choice(values) for key in keys})
    score = {"perplexity": DocumentScorer(MODEL).perplexity("w1")}
    for style in ({}, {"separators": (",", ":")}):
        lines, expected = (
            "".join(json.dumps(each | new, **style) + "\n" for each in records)
            for new in ({}, score)
        )
        assert run("-", stdin=lines).out == expected
    out = run("- --text-field body --score-field new", stdin='{"body": "w1", "perplexity": 1}').out
    assert json.loads(out) == {"body": "w1", "perplexity": 1, "new": score["perplexity"]}


def test_bounds_split_the_records_in_order(run):
    run("all.jsonl -o scored.jsonl")
    scores = [each["perplexity"] for each in read("scored.jsonl")]
    low, high = sorted(filter(None, scores))[10:41:30]
    for _ in range(2):  # its own outputs are no inputs
        bounds = f"--min-perplexity {low} --max-perplexity {high}"
        outcome = run(
            f"all.jsonl {bounds} -o k.jsonl --rejected r.jsonl --plot p.svg --format json"
        )
    assert ids("k.jsonl") == [n for n, each in enumerate(scores) if each and low <= each <= high]
    assert ids("r.jsonl") == sorted(set(range(60)) - set(ids("k.jsonl")))
    assert f"kept {len(ids('k.jsonl'))} of 60 documents" in outcome.err
    assert "1 with no score" in outcome.err and "rejected" in Path("p.svg").read_text()
    median = json.loads(outcome.out)["percentiles"]["50"]
    assert median == pytest.approx(np.median(list(filter(None, scores))), rel=0.01)


def test_a_share_is_of_all_the_input(run):
    run("in --keep 0.3 -o out --rejected rest.jsonl")
    run("in --keep 0.3 -o one.jsonl.gz")
    run("- --keep 0.3 -o piped.jsonl", stdin=Path("all.jsonl").read_text())
    assert ids(*parts("out")) == ids("one.jsonl.gz") == ids("piped.jsonl") == best(18)
    assert len(ids("rest.jsonl")) == 42
    assert filter_documents("in", "every.jsonl", MODEL, keep=1).kept == 59


@pytest.mark.parametrize("seed", range(20))
def test_the_cut_is_exact_and_ties_go_to_the_first(seed, tmp_path):
    rng = np.random.default_rng(seed)
    values = [np.nan, np.inf, 1, 7.5, np.nextafter(7.5, 8), *rng.lognormal(5, 3, 4)]
    groups = [rng.choice(values, size) for size in rng.integers(0, 30, 4)]
    for number, scores in enumerate(groups):
        scores.tofile(tmp_path / str(number))
    share, bounds = rng.choice([0, 1, *rng.random(5)]), Selection(rng.choice([0, 2]))
    selections = best_share(share, bounds, sorted(tmp_path.iterdir()))
    chosen = np.concatenate(list(map(Selection.choose, selections, groups, strict=True)))
    scores = np.concatenate(groups)
    ranked = [each for each in scores.argsort(kind="stable") if scores[each] >= bounds.lowest]
    assert np.flatnonzero(chosen).tolist() == sorted(ranked[: round(share * len(scores))])


@pytest.mark.parametrize("selection", ["--max-perplexity 30", "--keep 0.3"])
def test_a_stopped_run_resumes(run, selection, monkeypatch):
    run(f"in {selection} -o whole")
    sound = parts("in")[2].read_text()
    parts("in")[2].write_text(sound + "{broken\n")
    assert "in/sub/c.jsonl:21: not valid JSON" in run(f"in {selection} -o out").err
    assert not parts("out")[2].exists()
    parts("in")[2].write_text(sound)
    scored, score = [], DocumentScorer.score_block
    monkeypatch.setattr(
        DocumentScorer,
        "score_block",
        lambda self, texts: scored.extend(texts) or score(self, texts),
    )
    assert run(f"in {selection} -o out").status == 0
    assert sorted(scored) == sorted(TEXTS[40:]) and read(*parts("out")) == read(*parts("whole"))


def test_a_resume_redoes_what_has_changed(run):
    def resumed(model=MODEL, **options):
        return filter_documents("in", "in/out", model, **options).resumed

    assert [resumed(), resumed()] == [0, 3]  # and the output is not read as input
    parts("in/out")[0].unlink()
    parts("in/out")[1].write_text("")
    assert resumed() == 1 and ids(*parts("in/out")) == list(range(60))
    write("in/a.jsonl", RECORDS[19::-1])
    os.utime("in/a.jsonl", (1, 1))
    assert resumed() == 2 and ids("in/out/a.jsonl")[0] == 19
    changes = {"measure": "plain"}, {"keep": 0.5}, {"score_field": "p"}, {"rejected": "rest"}
    for options in (*changes, {"model": NgramModel.train(zipf_lines(2))}):
        assert [resumed(**options), resumed(**options), resumed()] == [0, 3, 0]


def test_a_new_file_moves_the_cut_in_the_old_ones(run):
    parts("in")[2].rename("c.jsonl")
    run("in --keep 0.3 -o out")
    Path("c.jsonl").rename(parts("in")[2])
    run("in --keep 0.3 -o out")
    assert ids(*parts("out")) == best(18)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b'{"text": "a"} {"text": "b"}', "not valid JSON"),
        (b'{"body": "a"}', "no 'text', but 'body'"),
        (b'{"text": null}', "not a string"),
        (b'{"text": 12}', "not a string"),
        (b'["a"]', "expected a JSON object"),
        (b'{"text": "a", "b": "\xff"}', "byte 0xff"),
        (b'{"text": "a", "b": ' + b"[" * 100_000, "not valid JSON"),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("options", ["", "--keep 0.5"])
def test_a_bad_record_is_reported_with_its_line(run, line, cause, options):
    sound = Path("all.jsonl").read_bytes()
    Path("bad.jsonl").write_bytes(sound + b"\n" + line + b"\n" + sound)
    before = set(Path().iterdir())
    outcome = run(f"bad.jsonl -o k.jsonl --rejected r.jsonl {options}")
    assert outcome.status == 2 and outcome.err.startswith("lmapps: bad.jsonl:62: ")
    assert cause in outcome.err and set(Path().iterdir()) == before
    outcome = run(f"bad.jsonl -o k.jsonl --rejected r.jsonl --skip-bad {options}")
    assert outcome.err.count("skipped bad.jsonl:62: ") == 1
    assert outcome.status == 0 and len(ids("k.jsonl", "r.jsonl")) == 120


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("in -o in", "also an input"),
        ("in -o in/sub", "also an input"),
        ("in -o in/a.jsonl", "also an input"),
        ("all.jsonl -o k.jsonl --rejected m.lm", "also an input"),
        ("in -o out --rejected out", "two outputs"),
        ("all.jsonl --rejected -", "two outputs"),
        ("in in/a.jsonl -o out", "two outputs"),
        ("in -o no/k.jsonl", "folder that exists"),
        ("in --keep 30", "a share from 0 to 1"),
        ("in --max-perplexity nan", "0 or more"),
        ("in --min-perplexity 9 --max-perplexity 3", "above the maximum"),
        ("in --plot p.txt", ".png"),
        ("in --ccnet", "sentencepiece:FILE"),
        ("in --score-field text", "replace the text"),
        ("absent", "No such file"),
        ("m.lm", "not a text file"),
    ],
)
def test_bad_usage_writes_nothing(run, line, cause):
    before = {path: path.stat().st_mtime_ns for path in Path().rglob("*")}
    outcome = run(line)
    assert outcome.status == 2 and cause in outcome.err and not outcome.out
    assert before == {path: path.stat().st_mtime_ns for path in Path().rglob("*")}


def test_standard_output_is_not_read_as_input(run, monkeypatch):
    with Path("in/kept.jsonl").open("w") as output:
        monkeypatch.setattr(sys, "stdout", output)
        assert "standard output: this is also an input" in run("in").err


def test_a_kenlm_binary_serves_and_a_new_one_is_noticed(run):
    pytest.importorskip("kenlm")
    Path("m.bin").write_bytes((Path(__file__).parent / "saved/kenlm.binary").read_bytes())
    resumed = [filter_documents("in", "out", "m.bin").resumed for _ in range(2)]
    os.utime("m.bin", (1, 1))
    assert [*resumed, filter_documents("in", "out", "m.bin").resumed] == [0, 3, 0]


def test_other_files_in_a_folder_are_named(run):
    Path("in/README.md").write_text("About")
    assert "did not read in/README.md" in run("in -o out").err


def test_encodings_and_gzip(run):
    line = '{"text": "w1", "place": "Besançon, à côté de la forêt"}'
    Path("wide.jsonl.gz").write_bytes(gzip.compress(f"{line}\r{line}".encode("utf-16")))
    Path("old.jsonl").write_bytes(f"{line}\n{line}\n".encode("cp850"))
    expected = run("-", stdin=f"{line}\n{line}").out
    assert run("wide.jsonl.gz").out == run("old.jsonl --encoding cp850").out == expected


def test_zstd(run):
    data = Path("all.jsonl").read_bytes()
    Path("f.jsonl.zst").write_bytes(packed := zstd.compress(data[:999]) + zstd.compress(data[999:]))
    run("f.jsonl.zst -o out/")
    with zstd.open("out/f.jsonl.zst") as file:
        assert file.read() == run("all.jsonl").raw
    for damaged in (packed[:-3], packed + b"more text", data):
        Path("f.jsonl.zst").write_bytes(damaged)
        assert "f.jsonl.zst: not a whole zstd file" in run("f.jsonl.zst").err


def test_parquet_keeps_its_schema(run):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = [
        arrow.field("id", arrow.uint8(), nullable=False),
        ("text", arrow.large_string()),
        ("when", arrow.timestamp("ms")),
        ("price", arrow.decimal128(5, 2)),
        ("tags", arrow.list_(arrow.struct([("a", arrow.int16())]))),
        ("kind", arrow.dictionary(arrow.int32(), arrow.string())),
    ]
    more = {"when": datetime(2020, 1, 2), "price": Decimal("1.50"), "tags": [{"a": 1}], "kind": "k"}
    schema = arrow.schema(columns, metadata={"made": "here"})
    table = arrow.Table.from_pylist([each | more for each in RECORDS], schema)
    parquet.write_table(table, "f.parquet", row_group_size=7)
    run("f.parquet --keep 0.3 -o k.parquet --rejected r.jsonl")
    kept, expected = parquet.read_table("k.parquet"), parquet.read_table("f.parquet").take(best(18))
    assert kept.drop_columns("perplexity").schema.equals(expected.schema, check_metadata=True)
    assert kept.drop_columns("perplexity").to_pylist() == expected.to_pylist()
    assert read("r.jsonl")[0]["when"] == "2020-01-02T00:00:00" and len(ids("r.jsonl")) == 42
    run("k.parquet -o again.parquet")
    assert parquet.read_table("again.parquet").equals(kept)
    run("k.parquet --keep 0 -o none.parquet")
    assert parquet.read_table("none.parquet").schema == kept.schema

    parquet.write_table(arrow.table({"text": ["w1"] * 300 + [None]}), "bad.parquet")
    assert "bad.parquet: row 301: 'text' is not a string" in run("bad.parquet").err
    assert "has no 'body', but 'text'" in run("bad.parquet --text-field body").err
    Path("bad.parquet").write_bytes(Path("f.parquet").read_bytes()[:-9])
    assert "bad.parquet: not a whole Parquet file" in run("bad.parquet").err


def test_json_becomes_parquet_if_it_has_one_schema(run):
    parquet = pytest.importorskip("pyarrow.parquet")
    write("f.jsonl", [*RECORDS, {"text": "w1", "late": [1], "perplexity": 3}])
    run("f.jsonl -o f.parquet")
    run("f.jsonl -o out.jsonl")
    expected = [{"id": None, "late": None} | each for each in read("out.jsonl")]
    assert parquet.read_table("f.parquet").to_pylist() == expected
    for odd in ("a", 10**30):
        write("f.jsonl", [*RECORDS, {"text": "w1", "id": odd}])
        assert "do not fit one Parquet schema" in run("f.jsonl -o g.parquet").err


def test_a_missing_library_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"pip install pyarrow$"):
        filter_documents("all.jsonl", "f.parquet", MODEL)
    assert not Path("f.parquet").exists()
