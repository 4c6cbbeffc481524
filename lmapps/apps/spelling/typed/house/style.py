"""Lay a team's rules over the corrector's own findings."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from lmapps.apps.spelling.prose.pieces import Piece, Prose
from lmapps.apps.spelling.typed import deliberate
from lmapps.apps.spelling.typed.house import placing
from lmapps.apps.spelling.typed.house.casing import with_capital
from lmapps.apps.spelling.typed.house.locales import Locale
from lmapps.apps.spelling.typed.house.table import Found, Table, checked_corrections
from lmapps.correct.correction import Alternative, Verdict
from lmapps.correct.profile import Findings
from lmapps.correct.view import Span, overwrite
from lmapps.support.errors import InputError


class HouseStyle:
    """The team's corrections come first, then the locale, then the corrector's own fixes."""

    def __init__(
        self, locale: str | None, corrections: Mapping[str, str], words: Set[str], is_english: bool
    ) -> None:
        self.locale = None if locale is None else Locale(locale, words)
        if self.locale and not is_english:
            raise InputError(f"the locale {self.locale.name} needs an English model; leave one out")
        entries = checked_corrections(corrections)
        self._table = Table(entries) if entries else None
        self._is_english = is_english

    def applied(self, prose: Prose, findings: Findings) -> Findings:
        fixes, suspects, unknown = findings
        if self.locale:
            fixes, suspects = (list(self.locale.localised(prose, each)) for each in findings[:2])
            # A real word in error, or a doubled one, needs more than another spelling.
            graver = [each for each in fixes if each.kind != "spelling"]
            respelled = _outside(self.locale.verdicts(prose), _spans(graver))
            fixes = sorted(respelled + _outside(fixes, _spans(respelled)))
        if table := self._table:
            fixes, suspects = self._with_table(table, prose.piece, fixes, suspects)
            unknown = {word for word in unknown if not table.knows(word)}
        fixes = [each for each in map(_without_twins, fixes) if each.readings]
        return Findings(fixes, _outside(map(_without_twins, suspects), _spans(fixes)), unknown)

    def _with_table(
        self, table: Table, piece: Piece, *own: list[Verdict]
    ) -> Iterator[list[Verdict]]:
        """Yield the fixes, and then the suspects."""
        found = list(_entries_in(table, piece.view))
        made = [verdict for each in found for verdict in self._verdicts(piece, each)]
        settled = sorted([each[:2] for each in found if each.right] + _spans(made))
        approved = [each[:2] for each in found if not each.right]
        for verdicts in own:
            typos = [each for each in verdicts if each.kind == "spelling"]
            others = [each for each in verdicts if each.kind != "spelling"]
            left = _outside(_outside(typos, approved) + others, settled)
            left = [_without_wrong_forms(table, piece, each) for each in left]
            yield list(_disjoint(sorted(made + _outside(left, settled))))
            made = []

    def _verdicts(self, piece: Piece, found: Found) -> Iterator[Verdict]:
        start, end, right = found
        if not right or right.split() == piece.view[start:end].replace("’", "'").split():
            return
        is_capital = piece.view[start].isupper() and placing.opens_sentence(piece.view, start)
        right = with_capital(right) if is_capital and right.islower() else right
        if not (edit := placing.edit_for(piece, start, end, right)):
            return
        article = placing.article_before(piece.view, start, right) if self._is_english else None
        if article and not piece.objection(*edit[:3]):
            # If it is right already, it still holds off a fix that suits the old word.
            yield Verdict(*article[:2], [Alternative(*article[2:])], "article")
        yield Verdict(*edit[:2], [Alternative(*edit[2:])])


def _entries_in(table: Table, view: str) -> Iterator[Found]:
    """Yield in order the entries that are prose. Of two that overlap, the first wins."""
    quoted = _merged([*deliberate.marked_sic(view), *deliberate.mentioned(view)])
    taken = approved = 0
    for rivals in table.found_in(view):
        for found in rivals:
            start, end, right = found
            is_free = start >= taken and end > approved and not _overlaps(quoted, start, end)
            if is_free and placing.is_prose(view, start, end):
                taken, approved = (end, approved) if right else (taken, end)
                yield found
                break


def _without_wrong_forms(table: Table, piece: Piece, verdict: Verdict) -> Verdict:
    """Correct each reading as it would stand. The best may so grow to a whole phrase."""
    start, end, readings, kind = verdict
    low, stretch, kept = max(start - table.reach, 0), (start, end), list[Alternative]()
    for text, confidence in readings:
        view = piece.view[low:start] + text + piece.view[end : end + table.reach]
        first, last = start - low, start - low + len(text)
        edits = [
            (at, to, right)
            for at, to, right in (_entries_in(table, view) if confidence else ())
            if right and at < last and first < to
        ]
        before = max([first - at for at, _, _ in edits] + [0])
        after = max([to - last for _, to, _ in edits] + [0])
        span = start - before, end + after
        if not kept and (span == stretch or placing.is_plain(piece, *span)):
            stretch = span
        if span == stretch:
            whole = overwrite(view[: last + after], edits)
            kept.append(Alternative(whole[first - before :], confidence))
        elif not kept:
            break  # the best reading cannot be written, and the others are not likely
    return Verdict(*stretch, kept, kind)


def _without_twins(verdict: Verdict) -> Verdict:
    firsts = {each.replacement: each for each in reversed(verdict.readings)}
    return verdict._replace(readings=[each for each in verdict.readings if firsts[each[0]] is each])


def _spans(verdicts: Iterable[Verdict]) -> list[Span]:
    return [(each.start, each.end) for each in verdicts]


def _outside(verdicts: Iterable[Verdict], spans: Iterable[Span]) -> list[Verdict]:
    merged = _merged(spans)
    return [each for each in verdicts if each.readings and not _overlaps(merged, *each[:2])]


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _overlaps(merged: Sequence[Span], start: int, end: int) -> bool:
    at = bisect_right(merged, start, key=lambda span: span[1])
    return at < len(merged) and merged[at][0] < end


def _disjoint(verdicts: list[Verdict]) -> Iterator[Verdict]:
    at = 0
    for verdict in verdicts:
        if verdict.start >= at:
            at = verdict.end
            yield verdict
