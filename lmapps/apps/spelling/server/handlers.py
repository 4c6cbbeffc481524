"""What the server does with each of the editor's messages."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from lmapps.apps.spelling.corrector import personal_words
from lmapps.apps.spelling.files.correctors import add_word
from lmapps.apps.spelling.files.settings import OWN_FILE, PYPROJECT, WORDS_FILE
from lmapps.apps.spelling.server import actions
from lmapps.apps.spelling.server.buffers import Buffer, path_of
from lmapps.apps.spelling.server.checking import Checked
from lmapps.apps.spelling.server.session import Session
from lmapps.apps.spelling.server.transport import MalformedError
from lmapps.console import describe
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile

_SETTINGS_FILES = f"{{{OWN_FILE},{PYPROJECT},{WORDS_FILE}}}"
_SEVERITIES = {each.name.lower(): each for each in types.DiagnosticSeverity}


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__(actions.SOURCE, version("lmapps"), max_workers=1)
        self._session = Session(self._show, self._complain)
        self._first_options: dict[str, Any] = {}
        self._told: set[str] = set()
        self._problems: dict[str, set[str]] = {}
        self._watched: set[tuple[Path, str]] = set()

        # These replace pygls's own, which keep a second copy of each text.
        self.protocol.fm.builtin_features.update(
            {
                types.TEXT_DOCUMENT_DID_OPEN: self._opened,
                types.TEXT_DOCUMENT_DID_CHANGE: self._changed,
                types.TEXT_DOCUMENT_DID_CLOSE: self._closed,
            }
        )
        handlers: dict[str, Callable[[Any], None]] = {
            types.INITIALIZE: self._initialize,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._find_roots,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._configure,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._refresh,
            types.TEXT_DOCUMENT_DID_SAVE: self._refresh,
        }
        for method, handler in handlers.items():
            self.feature(method)(_as_function(handler))
        kinds = types.CodeActionOptions([actions.QUICK_FIX, actions.FIX_ALL])
        offer = self.thread()(_as_function(self._code_actions))  # it may have to wait for a check
        self.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)(offer)

        @self.command(actions.ADD_WORD)
        def add(uri: str, word: str) -> None:
            self._add_word(uri, word)

    def report_server_error(self, error: Exception, source: Any) -> None:
        if isinstance(error, MalformedError) and error.method == types.TEXT_DOCUMENT_DID_CHANGE:
            with suppress(KeyError, TypeError):  # its text is now unknown, so a fix could harm it
                self._close(error.params["textDocument"]["uri"])
                error = InputError(f"{error}. Open the file again.")
        if not isinstance(error, JsonRpcException):  # the editor has those as answers
            self._complain(error)

    def _initialize(self, params: types.InitializeParams) -> None:
        self._session.workspace.options = self._first_options = _own(params.initialization_options)
        self._find_roots(params)

    def _find_roots(self, _: object) -> None:
        uris = list(self.workspace.folders) or [self.workspace.root_uri or ""]
        paths = filter(None, map(path_of, uris))
        self._session.workspace.roots = [each.parent if each.is_file() else each for each in paths]
        self._session.refresh()

    def _configure(self, params: types.DidChangeConfigurationParams) -> None:
        self._session.workspace.options = self._first_options | _own(params.settings)
        self._session.refresh()

    def _refresh(self, _: object) -> None:
        self._session.refresh()

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
        self._session.close(params.text_document.uri)
        self._session.put(Buffer.opened(params.text_document, encoding))

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self._session.buffer(params.text_document.uri):
            self._session.put(buffer.changed(params.content_changes, params.text_document.version))

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self._close(params.text_document.uri)

    def _close(self, uri: str) -> None:
        self._session.close(uri)
        self._problems.pop(uri, None)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        checked = self._session.shown(params.text_document.uri)
        return self._presenter.actions(checked, params) if checked else []

    def _add_word(self, uri: str, word: str) -> None:
        buffer = self._session.buffer(uri)
        file = buffer and self._session.workspace.setup(buffer).file_for_new_words
        if not file or word.split() != [word] or not word.isprintable():
            raise JsonRpcInvalidParams("give the URI of an open file in a project, and one word")
        try:
            known = TextFile(file, is_auxiliary=True).lines() if file.exists() else ()
            if not personal_words([word]) <= personal_words(known):
                add_word(file, word)
        except (InputError, OSError) as error:
            self._tell(f"{word} was not added: {describe(error)}")
        self._session.refresh()

    @property
    def _presenter(self) -> actions.Presenter:
        named = str(self._session.workspace.options.get("severity")).lower()
        able = self.client_capabilities.workspace
        return actions.Presenter(
            _SEVERITIES.get(named, types.DiagnosticSeverity.Information),
            bool(able and able.workspace_edit and able.workspace_edit.document_changes),
        )

    def _show(self, checked: Checked) -> None:
        buffer, most = checked.buffer, actions.MOST_DIAGNOSTICS
        too_many = f"only the first {most:,} findings of a file are shown"
        problems = {
            checked.setup.problem,
            checked.problem,
            too_many * (len(checked.findings) > most),
        }
        self._told -= self._problems.get(buffer.uri, set()) - problems  # it is news if it returns
        self._problems[buffer.uri] = problems
        for problem in filter(None, problems):
            self._tell_once(problem)
        diagnostics = self._presenter.diagnostics(checked, checked.findings[:most])
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(buffer.uri, diagnostics, buffer.version)
        )
        self._watch(checked)

    def _watch(self, checked: Checked) -> None:
        """Ask only about single folders: some editors lock up when told to watch a whole tree."""
        able, setup = self.client_capabilities.workspace, checked.setup
        watching = able and able.did_change_watched_files
        if not (watching and watching.dynamic_registration and watching.relative_pattern_support):
            return
        wanted = {(file.parent, file.name) for file in setup.word_files if file.name != WORDS_FILE}
        wanted |= {(setup.settings.folder, _SETTINGS_FILES)}
        for folder, names in wanted - self._watched:
            if os.path.isdir(folder):  # noqa: PTH112 (it is quiet about permissions)
                self._watched.add((folder, names))
                watcher = types.FileSystemWatcher(types.RelativePattern(folder.as_uri(), names))
                registration = types.Registration(
                    str(folder / names),
                    types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
                    types.DidChangeWatchedFilesRegistrationOptions([watcher]),
                )
                self.client_register_capability(types.RegistrationParams([registration]))

    def _complain(self, error: Exception) -> None:
        is_expected = isinstance(error, InputError | OSError)
        message = describe(error) if is_expected else f"internal error: {error!r}"
        if not is_expected and message not in self._told:
            logging.getLogger(__name__).error(message, exc_info=error)
        self._tell_once(message)

    def _tell_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self._tell(message)

    def _tell(self, message: str) -> None:
        warning = types.ShowMessageParams(types.MessageType.Warning, f"lmapps: {message}")
        self.window_show_message(warning)


def _own(settings: object) -> dict[str, Any]:
    """Editors send their settings bare, or in a section for each server."""
    section = settings.get(actions.SOURCE, settings) if isinstance(settings, dict) else None
    return {k: v for k, v in section.items() if v is not None} if isinstance(section, dict) else {}


def _as_function(method: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """pygls sets attributes on a handler, which a bound method does not allow."""
    return lambda params: method(params)
