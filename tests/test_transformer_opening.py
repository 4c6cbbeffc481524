"""What may be opened as a transformer, and the one line that refuses the rest."""

import json
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import lmapps
from tests.transformers_made import make_transformer

torch, hub_constants = map(pytest.importorskip, ("torch", "huggingface_hub.constants"))
pytest.importorskip("transformers")  # inside a test, its logger would keep that test's stream


@pytest.fixture
def refusal(cli):
    def refused(name, command="score"):
        outcome = cli(*command.split(), "--model", name, stdin="a\n")
        [line] = outcome.err.splitlines()
        assert (outcome.status, outcome.out) == (2, "")
        assert line.startswith(f"lmapps: {name}: ")
        return line

    return refused


def amend(path, **settings):
    Path(path).write_text(json.dumps(json.loads(Path(path).read_text()) | settings))


@pytest.fixture
def hub_at(monkeypatch, tmp_path):
    def point(port):
        monkeypatch.setattr(hub_constants, "ENDPOINT", f"http://127.0.0.1:{port}")
        monkeypatch.setattr(hub_constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(hub_constants, "HF_HUB_OFFLINE", False)

    return point


@pytest.mark.parametrize("missing", ["torch", "transformers.utils.logging"])
def test_a_missing_extra(refusal, monkeypatch, missing):
    monkeypatch.setitem(sys.modules, missing, None)
    assert refusal("hf:owner/model").endswith("pip install 'lmapps[transformer]'")


@pytest.mark.parametrize("status", [401, 404])
def test_an_unknown_model(refusal, hub_at, status):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        hub_at(server.server_port)
        assert "offers no such model" in refusal("hf:owner/model")
        server.shutdown()


def test_no_network(refusal, hub_at):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub_at(deaf.getsockname()[1])
        assert "cannot be reached" in refusal("hf:owner/model")


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it went online"))


@pytest.mark.usefixtures("offline")
class TestOffline:
    @pytest.mark.parametrize("name", ["hf:", "hf:./absent", "hf:a/b/c"])
    def test_an_absent_folder(self, refusal, name):
        assert "no such folder" in refusal(name)

    @pytest.mark.parametrize("command", ["predict a", "generate", "spellfix"])
    def test_commands_that_need_words_refuse_before_any_download(self, refusal, command):
        assert "only whole texts" in refusal("hf:owner/model", command)

    @pytest.mark.parametrize("head", ["AutoModelForMaskedLM", "AutoModelForCausalLM"])
    def test_an_encoder(self, refusal, head):
        assert "not a causal" in refusal(make_transformer("m", "bert", head))

    def test_weights_without_a_head(self, refusal):
        name = make_transformer("m", head="AutoModel")
        assert "not a causal" in refusal(name)
        amend("m/config.json", architectures=None)
        assert "lack lm_head.weight" in refusal(name)

    def test_pickled_weights_are_never_loaded(self, refusal, monkeypatch):
        name = make_transformer("m")
        monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("it unpickled"))
        torch.save({}, "m/pytorch_model.bin")
        index = Path("m/model.safetensors.index.json")
        index.write_text(json.dumps({"metadata": {}, "weight_map": {"a": "pytorch_model.bin"}}))
        assert "never loads pickled" in refusal(name)
        index.unlink()
        Path("m/model.safetensors").unlink()
        assert "never loads pickled" in refusal(name)

    def test_a_models_own_code_never_runs(self, refusal):
        name = make_transformer("m")
        expected = lmapps.load(name).score("a")
        Path("m/own.py").write_text("open('ran', 'w').close()")
        classes = dict.fromkeys(["AutoConfig", "AutoModelForCausalLM"], "own.Model")
        amend("m/config.json", auto_map=classes, attn_implementation="owner/kernel")
        amend("m/tokenizer_config.json", auto_map={"AutoTokenizer": ["own.Model", None]})
        assert lmapps.load(name).score("a") == expected
        amend("m/config.json", model_type="own")
        assert "never runs" in refusal(name)
        assert not Path("ran").exists()

    @pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
    def test_a_damaged_or_absent_file(self, refusal, file):
        name, path = make_transformer("m"), Path("m", file)
        path.write_bytes(path.read_bytes()[:100])
        refusal(name)
        path.unlink()
        refusal(name)

    def test_an_adapter(self, refusal):
        name = make_transformer("m")
        Path("m/adapter_config.json").write_text('{"base_model_name_or_path": "owner/model"}')
        assert "adapter" in refusal(name)
