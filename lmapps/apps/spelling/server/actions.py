"""Findings as the protocol's diagnostics and code actions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lsprotocol import types

from lmapps.apps.spelling.files.finding import Finding, on_one_line, wording
from lmapps.apps.spelling.server.checking import Checked, span_of

SOURCE, ADD_WORD = "lmapps", "lmapps.addWord"
QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.lmapps"
MOST_DIAGNOSTICS = 5000
_MOST_FINDINGS_OFFERED = 10  # a selection may hold any number


@dataclass(frozen=True)
class Presenter:
    severity: types.DiagnosticSeverity
    has_versioned_edits: bool

    def diagnostics(self, checked: Checked, findings: Sequence[Finding]) -> list[types.Diagnostic]:
        ranges = checked.buffer.ranges(span_of(each) for each in findings)
        return [
            types.Diagnostic(
                place,
                wording(found, is_suspect),
                types.DiagnosticSeverity.Hint if is_suspect else self.severity,
                code=found.kind,
                source=SOURCE,
            )
            for place, (_, found, is_suspect, *_) in zip(ranges, findings, strict=True)
        ]

    def actions(self, checked: Checked, params: types.CodeActionParams) -> list[types.CodeAction]:
        start, end = checked.buffer.span(params.range)
        here = [
            each
            for each in checked.findings
            if each.correction.start <= end and start <= each.correction.end
        ]
        context, actions = params.context, list[types.CodeAction]()
        if not context.only or _is_among(QUICK_FIX, context.only):
            for finding in here[:_MOST_FINDINGS_OFFERED]:
                actions += self._quick_fixes(checked, finding)
        # An editor that fixes all of a linter's findings on saving must not reword prose unasked.
        is_automatic = context.trigger_kind == types.CodeActionTriggerKind.Automatic
        kinds = [kind for kind in context.only or () if kind == FIX_ALL or not is_automatic]
        if _is_among(FIX_ALL, kinds) if context.only else here:
            actions += self._fix_all(checked)
        return actions

    def _quick_fixes(self, checked: Checked, finding: Finding) -> Iterator[types.CodeAction]:
        found, diagnostics = finding.correction, self.diagnostics(checked, [finding])
        readings = [found.replacement] * (not found.objection)
        readings += [each.replacement for each in found.alternatives]
        for reading in dict.fromkeys(each for each in readings if each != found.original):
            yield types.CodeAction(
                f'Change to "{on_one_line(reading)}"',
                QUICK_FIX,
                diagnostics,
                is_preferred=reading == found.replacement and not finding.is_suspect,
                edit=self._edit(checked, [(finding, reading)]),
            )
        is_a_word = found.kind == "spelling" and len(found.original.split()) == 1
        if is_a_word and checked.setup.file_for_new_words:
            title = f'Add "{found.original}" to the project\'s words'
            command = types.Command(title, ADD_WORD, arguments=[checked.buffer.uri, found.original])
            yield types.CodeAction(title, QUICK_FIX, diagnostics, command=command)

    def _fix_all(self, checked: Checked) -> Iterator[types.CodeAction]:
        fixes = [
            (each, each.correction.replacement)
            for each in checked.findings
            if not (each.is_suspect or each.correction.objection)
        ]
        if fixes and not checked.setup.problem:  # the settings may have ruled some of them out
            title = f"Fix all spelling in this file ({len(fixes):,})"
            yield types.CodeAction(title, FIX_ALL, edit=self._edit(checked, fixes))

    def _edit(self, checked: Checked, fixes: list[tuple[Finding, str]]) -> types.WorkspaceEdit:
        buffer = checked.buffer
        ranges = buffer.ranges(span_of(finding) for finding, _ in fixes)
        edits = [types.TextEdit(place, new) for place, (_, new) in zip(ranges, fixes, strict=True)]
        if not self.has_versioned_edits:
            return types.WorkspaceEdit(changes={buffer.uri: edits})
        document = types.OptionalVersionedTextDocumentIdentifier(buffer.uri, buffer.version)
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits)])


def _is_among(kind: str, wanted: Sequence[str]) -> bool:
    return any(not each or (kind + ".").startswith(each + ".") for each in wanted)
