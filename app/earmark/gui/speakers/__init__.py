"""Who speaks when: finding speakers, inspecting and correcting them, and comparing runs."""

from functools import partial
from typing import TYPE_CHECKING

from earmark.gui.actions import Action
from earmark.gui.speakers.feature import Speakers
from earmark.model.speakers import KEPT

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    speakers = Speakers(window)
    window.commands.add(*_finding(window, speakers), *_correcting(speakers), *_comparing(speakers))
    window.timeline.context_actions.append("speakers.example")


def _finding(window: "MainWindow", speakers: Speakers) -> list[Action]:
    view, store, cast = window.view, window.marks, speakers.cast
    main = partial(Action, menu="Analyse", group="speakers")
    voice = partial(Action, menu="Analyse/Voices", group="speakers")
    return [
        main(
            id="speakers.find",
            text="Find S&peakers",
            keys=("Ctrl+K",),
            icon="mdi6.account-voice",
            toolbar="Speakers",
            tip="Split the recording by speaker, with your named examples if there are any.",
            run=speakers.find,
            enabled=lambda: view.recording,
        ),
        voice(
            id="speakers.example",
            text="Add Selection as a Voice's &Example…",
            keys=("K",),
            icon="mdi6.account-plus",
            tip="Name the voice or sound in the selection. Ten seconds are useful, a minute excellent.",
            run=speakers.edits.add_example,
            enabled=lambda: view.selection,
        ),
        main(
            id="speakers.again",
            text="Segment A&gain",
            menu="Analyse/Speaker",
            keys=("Ctrl+Shift+K",),
            icon="mdi6.refresh",
            tip="Improve the turns, learning from your corrections and keeping them.",
            run=speakers.runs.again,
            enabled=cast.any,
        ),
        main(
            id="speakers.find_all",
            text="Find Speakers in All Recordings",
            tip="Split every recording of the project by speaker, knowing the voices that you have named.",
            run=speakers.runs.find_everywhere,
            enabled=lambda: store.contents.recordings,
        ),
        voice(
            id="speakers.keep",
            text="&Keep This Voice",
            icon="mdi6.account-star",
            tip="Keep the chosen speaker's voice in the project, to find it in other recordings.",
            run=speakers.keep_voice,
            enabled=lambda: len(cast.chosen) == 1,
        ),
        voice(
            id="speakers.find_voices",
            text="&Find Kept Voices in All Recordings",
            icon="mdi6.account-search",
            tip="Split every recording by speaker, and name the selected voices wherever they speak.",
            run=speakers.find_voices,
            enabled=lambda: store.kept(KEPT) and store.contents.recordings,
        ),
        voice(
            id="speakers.forget",
            text="F&orget Selected Voices",
            icon="mdi6.delete-outline",
            tip="Remove the selected voices from the project. Their turns stay.",
            run=speakers.forget_voices,
            enabled=lambda: speakers.voices,
        ),
    ]


def _correcting(speakers: Speakers) -> list[Action]:
    cast, edits = speakers.cast, speakers.edits
    action = partial(Action, menu="Analyse/Speaker", group="speakers", enabled=lambda: len(cast.chosen) == 1)
    return [
        action(
            id="speakers.play",
            text="&Play Only This Speaker",
            keys=("P",),
            icon="mdi6.play",
            tip="Play the chosen speaker's turns, and skip all else.",
            run=edits.play,
        ),
        action(
            id="speakers.rename",
            text="&Rename Speaker…",
            keys=("Shift+F2",),
            icon="mdi6.pencil",
            tip="Rename the chosen speaker in all of this recording's turns.",
            run=edits.ask_rename,
        ),
        action(
            id="speakers.merge",
            text="&Merge Speakers",
            icon="mdi6.call-merge",
            tip="Make one speaker of those chosen. Ctrl+click chooses several.",
            run=edits.merge,
            enabled=lambda: len(cast.chosen) > 1,
        ),
        action(
            id="speakers.split",
            text="&Split Speaker in Two",
            icon="mdi6.call-split",
            tip="Give the chosen speaker's turns that sound like someone else to a new speaker.",
            run=edits.split,
        ),
        action(
            id="speakers.new",
            text="Give Selected Turns to a &New Speaker",
            keys=("Shift+N",),
            tip="Start a new speaker with the selected turns. Segment Again then finds their others.",
            run=edits.give_to_new,
            enabled=lambda: cast.chosen and cast.turn_selected,
        ),
        action(
            id="speakers.doubtful",
            text="Next &Least Certain Turn",
            keys=("D",),
            icon="mdi6.help-circle-outline",
            tip="Go to the most doubtful turn and play it, then to the next most doubtful.",
            run=edits.next_doubtful,
            enabled=cast.any,
        ),
        Action(
            id="speakers.likelihoods",
            text="Speaker Li&kelihoods",
            menu="View",
            group="lanes",
            tip="After a run, show how well each speaker fits at each moment.",
            run=speakers.likelihoods.wanted.flip,
            checked=lambda: speakers.likelihoods.wanted,
        ),
    ]


def _comparing(speakers: Speakers) -> list[Action]:
    comparer = speakers.comparer
    action = partial(Action, menu="Analyse/Compare Turns", group="speakers")
    return [
        action(
            id="speakers.compare",
            text="&Show Comparison",
            tip="Score one tier of turns against another, and show where they differ.",
            run=speakers.compare,
        ),
        action(
            id="speakers.reference",
            text="&Import Reference…",
            icon="mdi6.import",
            tip="Import true turns from a label file, to score the speakers against.",
            run=speakers.import_reference,
        ),
        action(
            id="speakers.keep_run",
            text="&Keep This Run",
            icon="mdi6.content-copy",
            tip="Copy the turns to a tier of their own, to compare the next run with.",
            run=comparer.keep_run,
            enabled=speakers.cast.any,
        ),
        action(
            id="speakers.error",
            text="Next &Error",
            keys=("E",),
            tip="Select and play the next place where the result differs from the reference.",
            run=comparer.next_error,
            enabled=lambda: comparer.outcome and comparer.outcome.errors,
        ),
    ]
