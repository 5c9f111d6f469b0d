"""The actions that zoom, scroll, select and picture the timeline."""

from functools import partial
from typing import TYPE_CHECKING

from earmark.gui.actions import Action
from earmark.gui.switch import Switch
from earmark.gui.timeline.lane import Lane
from earmark.gui.view import ViewState
from earmark.model import EarmarkError, Span
from earmark.storage.atomic import replacing

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    view = window.view
    when_open = partial(Action, enabled=lambda: view.recording)
    zoom = partial(when_open, menu="View", group="zoom")
    scroll = partial(when_open, menu="View", group="scroll")
    select = partial(when_open, menu="Edit", group="selection")
    window.commands.add(
        zoom(
            id="view.zoom_in",
            text="Zoom &In",
            keys=("+", "=", "Ctrl++"),
            icon="mdi6.magnify-plus-outline",
            tip="Zoom in on the playhead.",
            run=lambda: view.zoom(2),
        ),
        zoom(
            id="view.zoom_out",
            text="Zoom &Out",
            keys=("-", "Ctrl+-"),
            icon="mdi6.magnify-minus-outline",
            tip="Show twice as much time.",
            run=lambda: view.zoom(0.5),
        ),
        zoom(
            id="view.zoom_selection",
            text="Zoom to &Selection",
            keys=("Z",),
            icon="mdi6.magnify-scan",
            tip="Fill the view with the selection.",
            run=lambda: _zoom_to_selection(view),
            enabled=lambda: view.selection,
        ),
        zoom(
            id="view.fit",
            text="&Whole Recording",
            keys=("0", "Ctrl+0"),
            icon="mdi6.arrow-expand-horizontal",
            tip="Fit the whole recording in the view.",
            run=view.fit,
        ),
        scroll(
            id="view.earlier",
            text="Scroll &Earlier",
            keys=("PgUp",),
            tip="Show the stretch before this one.",
            run=lambda: view.scroll(-0.8 * view.viewport.length),
        ),
        scroll(
            id="view.later",
            text="Scroll &Later",
            keys=("PgDown",),
            tip="Show the stretch after this one.",
            run=lambda: view.scroll(0.8 * view.viewport.length),
        ),
        select(
            id="selection.all",
            text="Select &All",
            keys=("Ctrl+A",),
            tip="Select the whole recording.",
            run=lambda: view.select(view.extent),
        ),
        select(
            id="selection.none",
            text="Select &Nothing",
            keys=("Ctrl+Shift+A",),
            tip="Clear the selection.",
            run=lambda: view.select(None),
            enabled=lambda: view.selection,
        ),
        select(
            id="selection.start",
            text="&Start Selection at Playhead",
            keys=("I",),
            tip="Move the selection's start to the playhead.",
            run=lambda: _start_at_playhead(view),
        ),
        select(
            id="selection.end",
            text="&End Selection at Playhead",
            keys=("O",),
            tip="Move the selection's end to the playhead.",
            run=lambda: _end_at_playhead(view),
        ),
        when_open(
            id="view.picture",
            text="&View as PNG…",
            menu="File/Export",
            group="exchange",
            tip="Save the timeline as a picture.",
            run=lambda: _save_picture(window),
        ),
    )
    for lane in (window.timeline.waveform, window.timeline.spectrogram):
        _add_lane_switch(window, lane)
    window.timeline.context_actions += ["view.zoom_selection", "view.fit"]


def _zoom_to_selection(view: ViewState) -> None:
    if view.selection:
        view.show(view.selection.widen(view.selection.length // 10))


def _start_at_playhead(view: ViewState) -> None:
    keeps_end = view.selection and view.selection.end > view.playhead
    view.select(Span(view.playhead, view.selection.end if view.selection and keeps_end else view.extent.end))


def _end_at_playhead(view: ViewState) -> None:
    keeps_start = view.selection and view.selection.start < view.playhead
    view.select(Span(view.selection.start if view.selection and keeps_start else 0, view.playhead))


def _add_lane_switch(window: "MainWindow", lane: Lane) -> None:
    name = lane.title.lower()

    hidden = Switch(window.settings, f"hidden/{name}", False, lambda: lane.setVisible(lane.isHidden()))
    if hidden:
        lane.hide()
    window.commands.add(
        Action(
            id=f"view.{name}",
            text=lane.title,
            menu="View",
            group="lanes",
            tip=f"Show or hide the {name}.",
            run=hidden.flip,
            checked=lambda: not lane.isHidden(),
        )
    )


def _save_picture(window: "MainWindow") -> None:
    assert window.view.source is not None
    name = f"{window.view.source.path.stem}.png"
    if not (target := window.chooser.choose_target("Save the View", name, "PNG picture (*.png)")):
        return
    if target.suffix.lower() != ".png":
        raise EarmarkError(f"The picture's name must end in .png, unlike {target.name}.")
    with replacing(target) as draft:
        if not window.timeline.picture().save(str(draft), "PNG"):
            raise EarmarkError(f"Cannot write {target}: its folder is missing, read-only or full.")
    window.messages.info(f"Saved {target}.")
