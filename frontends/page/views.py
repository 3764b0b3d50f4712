"""What each request gives back: pieces of HTML, by name."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import attrs

from ...common.problems import HouseruleError, counted
from ...interpreter import MAIN_FILE, SHELF, Due, RunError, redo, shipped_books, undo
from ...interpreter.values import Catalogue, Signature
from ..table_layout import laid_out, remarks
from ..templating import prose, templates_in
from ..wording import percent, usual_answer
from . import forms
from .action import Action
from .actions import play
from .cards import Card
from .game import Edition, Game
from .mistakes import FieldError
from .party import Party, digest
from .replies import ReplyNeeded
from .rule_files import place_of
from .story_log import lines_of

Reply = Mapping[str, object]
Piece = tuple[str, str, str | None]
_SECONDS_IN = {"minute": 60, "hour": 3600, "day": 86400}
_EXACT_BELOW = 120
CONSTANT = "let "
"""Begins the address of a constant."""
_KINDS = ("rule", "table", "condition")
TEMPLATES = templates_in(Path(__file__).with_name("templates"))


def _roughly(due: Due) -> str:
    """`3 days 20 hours 5 minutes` is `about 4 days`. Time that is short, or in one unit, stays exact."""
    parts = re.findall(r"(\S+) (\S+?)s?\b", due.text)
    if len(parts) < 2 or due.left.amount < _EXACT_BELOW or parts[0][1] not in _SECONDS_IN:
        return due.text
    return f"about {counted(int(due.left.amount / _SECONDS_IN[parts[0][1]] + 0.5), parts[0][1])}"


TEMPLATES.filters.update(
    percent=percent,
    lines=lines_of,
    editor=forms.editor,
    usual_answer=usual_answer,
    roughly=_roughly,
    search_words=forms.search_words,
)


def render(template: str, **facts: object) -> str:
    return TEMPLATES.get_template(f"{template}.jinja").render(facts)


def refusal(error: HouseruleError, gist: str = "") -> Reply:
    """Where a rule has refused or failed, its own words come first, and its place in the book is folded away."""
    gist = error.message if isinstance(error, RunError) else gist
    field = {"field": error.field} if isinstance(error, FieldError) else {}
    return {"error": render("complaint", gist=gist, error=str(error)).strip(), **field}


class _Pieces:
    """Makes each as its key, its version and its HTML, which is None if the page has `seen` that version."""

    def __init__(self, seen: Mapping[str, str]) -> None:
        self._seen = seen

    def __call__(self, key: str, version: object, template: str, **facts: object) -> Piece:
        return key, (own := digest(version)), None if self._seen.get(key) == own else render(template, **facts)


def state(game: Game, action: Action) -> Reply:
    """The pieces of the page, by the `id` of what holds them."""
    game.refresh()
    piece, edition = _Pieces(action.seen), game.edition
    names, undone = game.party().names if edition else {}, game.story_log.redoable()
    first = game.first_problem and place_of(game.first_problem, game.folder)
    found = {
        "problems": [piece("problems", game.problems, "problems", problems=game.problems, first=first)],
        "redo": [piece("redo", undone.id, "redo", entry=undone)] if undone else [],
        "story": [
            piece(it.entry.id, (it.undoable, list(map(names.get, it.entry.sheets))), "told", told=it, names=names)
            for it in game.story_log.latest()
        ],
    }
    catalogue, files = edition and edition.book.catalogue, list(game.rule_files.values())
    version = edition and edition.version, game.folder, game.in_force
    steps = forms.time_steps(catalogue) if catalogue else []
    found["masthead"] = [piece("masthead", version, "masthead", book=catalogue, steps=steps, game=game)]
    found["files"] = [piece("files", files, "files", files=files)]
    found["welcome"] = (
        [piece("welcome", files, "welcome", books=_shelf(), files=files, folder=game.folder)]
        if game.has_no_book
        else []
    )
    if not edition:
        unread = [piece("unread", sheets, "unread", files=sheets)] if (sheets := game.files()) else []
        return found | {"index": [], "upcoming": [], "fight": [], "game": [], "stat-blocks": [], "cards": unread}
    constants = edition.book.catalogue.constants.values()
    chapters = _chapters(edition.book.catalogue)
    found["index"] = [piece("index", edition.version, "index", chapters=chapters, constants=constants)]
    return found | _party_pieces(game.party(), piece)


@cache
def _shelf() -> dict[str, str]:
    """The title of each shipped book, which is too dear to load for this."""
    texts = {it: (SHELF / it / MAIN_FILE).read_text(encoding="utf-8") for it in shipped_books()}
    return {it: title[1] if (title := re.search('^rulebook "(.*)"', text, re.M)) else it for it, text in texts.items()}


def _party_pieces(party: Party, piece: _Pieces) -> dict[str, list[Piece]]:
    def card_piece(card: Card, key: str = "") -> Piece:
        standing = party.standing(card)
        facts = {"card": card, "standing": standing, "party": party}
        return piece(key or card.file, (party.revision(card), standing), "card", **facts)

    everything, has_turns = party.revision(party.game), party.layout.book.catalogue.turns
    shows_game = party.layout.shows_game or party.decks or party.game.error
    return {
        "upcoming": [piece("upcoming", everything, "upcoming", party=party)],
        "fight": [piece("fight", everything, "fight", party=party)] if has_turns else [],
        "game": [card_piece(party.game, "game")] if shows_game else [],
        "cards": list(map(card_piece, party.cards.values())),
        "stat-blocks": [
            piece(it.file, (it.version, it.name, bool(party.fight)), "stat_block", card=it, party=party)
            for it in party.stat_blocks
        ],
    }


def _chapters(catalogue: Catalogue) -> list[tuple[str, list[Signature]]]:
    """By file, with house rules first and inner ones last, under no title."""
    chapters: dict[str, list[Signature]] = {"house rules": [], **{Path(it).stem: [] for it in catalogue.files}}
    for it in sorted(catalogue.callables.values(), key=lambda it: _KINDS.index(it.kind)):
        if not it.inner:
            chapters.setdefault("house rules" if it.change else Path(it.span.file).stem, []).append(it)
    chapters[""] = [it for it in catalogue.callables.values() if it.inner]
    return [it for it in chapters.items() if it[1]]


def _as_drafted(game: Game, action: Action) -> tuple[Edition, Party]:
    """The book with any unsaved text in it. The party is as the saved book reads it, if there is one."""
    if not action.drafts:
        return game.playable(), game.party()
    from .writing.drafts import drafted

    edition = drafted(game, action.drafts)
    return edition, game.party() if game.edition else Party(edition.layout, game.versions(), None)


def _constant(game: Game, catalogue: Catalogue, name: str) -> Reply:
    if not (slot := catalogue.constants.get(name)):
        raise HouseruleError(f"The book has no constant `{name}`.")
    mention = re.compile(rf"(?<![\w.]){re.escape(name)}\b", re.I)
    users = sorted((it for it in catalogue.callables.values() if mention.search(it.text)), key=lambda it: it.inner)
    return {"html": render("constant", constant=slot, users=users, source=place_of(slot.span, game.folder))}


def rule(game: Game, action: Action) -> Reply:
    """While unsaved text has errors, the form is that of the saved rules."""
    try:
        edition, party = _as_drafted(game, action)
    except HouseruleError:
        edition, party = _as_drafted(game, action := attrs.evolve(action, drafts={}))
    book = edition.book
    if action.name.startswith(CONSTANT):
        return _constant(game, book.catalogue, action.name.removeprefix(CONSTANT))
    signature = book.signature(action.name)
    form = forms.form_for(signature, book.catalogue, party, action.values)
    table, chances = signature.table, book.row_chances(signature.name)
    html = render(
        "rule",
        rule=signature,
        form=form,
        table=table and laid_out(table, chances),
        remarks=table and list(remarks(signature, table, chances)),
        subjects=forms.subjects(signature, edition.layout),
        has_house_rules=edition.has_house_rules,
        source=place_of(signature.span, game.folder),
        unsaved=bool(action.drafts),
    )
    return {"html": html}


def sheet(game: Game, action: Action) -> Reply:
    """With no name, the form for a new one."""
    edition = game.playable()
    if not action.name:
        return {"html": render("new", form=forms.new_character(edition.book.catalogue))}
    card = (party := game.party()).find(action.name)
    if not card or not card.sheet:
        raise HouseruleError((card and card.error) or f"{action.name} can't be shown yet.")
    return {"html": render("sheet", card=card, sheet=card.sheet, party=party)}


def act(game: Game, action: Action) -> Reply:
    if action.do in ("undo", "redo"):
        entry, _ = (undo if action.do == "undo" else redo)(action.name or ".", only=action.entry, within=game.folder)
        return {"notice": prose(f"{'Undone' if action.do == 'undo' else 'Redone'}: {entry.title}")}
    try:
        run = play(game, action)
    except ReplyNeeded as question:
        return {"question": render("question", question=question), "action": attrs.asdict(question.action)}
    return {"files": run.files}


def odds(game: Game, action: Action, progress: Callable[[str, float], None]) -> Reply:
    from ...interpreter.odds import StudyError  # Play needn't wait for the solver to be imported.
    from .charts import chart_for

    edition, party = _as_drafted(game, action)
    try:
        chart = chart_for(edition, action, bool(party.game.version), progress)
    except StudyError as error:
        case, (chance, failure) = next((case, it) for case, odds in error.study.each() for it in odds.errors)
        where = [f"For {case}:"] * bool(case) + [f"With chance {percent(chance)}:"] * (chance < 1)
        return refusal(error, " ".join([*where, failure.message]))
    return {"html": render("chart", chart=chart, rough=action.rough)}
