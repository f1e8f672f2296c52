"""A person at the page, who plays take after take."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from time import monotonic
from typing import Any

from imitation.data.seeds import draw_seed, named_generator
from imitation.demos.episodes import Episode
from imitation.envs import Environment
from imitation.envs.rendering import (
    ABOUT_GL,
    NO_GL,
    draw_plainly,
    filming_pace,
    for_filming,
    picture_of,
)
from imitation.errors import FAILURES, ImitationError, described
from imitation.experts.functions import FunctionExpert, imported
from imitation.experts.person.clock import Clock
from imitation.experts.person.controls import Controls, Hands
from imitation.experts.person.keys import PersonKeys
from imitation.experts.person.page import Command, Page, as_address
from imitation.experts.person.take import Take
from imitation.experts.person.takes import Takes
from imitation.rewards.asking.server import PATIENCE
from imitation.training.signals import heed_signals

MARKS = ("success", "failure")


class Sitting:
    """With a `policy`, that acts whenever the person does not."""

    def __init__(
        self,
        environment: Environment,
        keys: PersonKeys,
        takes: Takes,
        seed: int,
        wanted: int | None = None,
        policy: Callable[[Any], Any] | None = None,
    ) -> None:
        self.environment, self.takes, self.policy = environment, takes, policy
        self.controls = Controls(environment, keys)
        self.clock = Clock(math.prod(filming_pace(environment)), keys.speed)
        self.device = None
        if keys.device is not None:
            function = imported(keys.device)
            self.device = FunctionExpert(function, keys.device, environment.spaces, True)
        self.seed, self.is_stopped, self.is_holding = seed, False, False
        self.hands = self.tapped = Hands()
        # An env that draws already may observe its own pictures, which must stay as they are.
        shown = environment if "render_mode" in environment.kwargs else for_filming(environment)
        with ExitStack() as stack:
            self.env = stack.enter_context(shown.make_for_training() if policy else shown.make())
            if shown is not environment:
                draw_plainly(self.env)
            self.env.reset(seed=0)
            self._picture()  # An env that cannot draw is refused before a page opens.
            self.page = Page(keys.port)
            stack.callback(self.page.stop)
            stack.callback(self.page.show, state="over")
            self.resources = stack.pop_all()
        self.page.show(env=environment.id, legend=self.controls.legend(self.env), wanted=wanted)
        self.page.show(aims=bool(self.controls.layout.place), waits=self.controls.waits)
        self.page.show(has_policy=bool(policy), speed=keys.speed)
        self.page.show(takes=[*map(_described, takes)])

    def close(self) -> None:
        self.resources.close()

    def next_take(self) -> Episode | None:
        """The next that the person keeps, or None if they stop first."""
        # A take's start follows from its number, so a discarded one is played again.
        seeds = named_generator(self.seed, "taking over" if self.policy else "recording")
        seed = [draw_seed(seeds) for _ in range(len(self.takes) + 1)][-1]
        while not self.is_stopped:
            take = Take(self.environment, self.env, seed)
            ending = self._play(take)
            if len(take) and ending != "discard" and (episode := self._review(take, ending)):
                self.page.show(state="busy")
                return episode
        return None

    def _play(self, take: Take) -> Command | None:
        """Returns the command that ended it, if the env did not."""
        page, clock, is_playing = self.page, self.clock, False
        self._show(take, state="busy", take_number=len(self.takes) + 1)
        while not page.events.empty():  # They were not meant for this take.
            self._listen(0)
        self.is_holding, self.tapped = False, Hands()
        while not (take.terminated or take.truncated or self.is_stopped):
            waits = self.controls.waits and (self.is_holding or not self.policy)
            runs = is_playing and page.is_watched and not waits
            page.show(state="playing" if is_playing else "paused" if len(take) else "ready")
            page.show(speed=clock.speed, lags=clock.lags(monotonic()), is_holding=self.is_holding)
            command = self._listen(clock.step_due - monotonic() if runs else PATIENCE)
            if command == "discard" or (command in (*MARKS, "end") and len(take)):
                return command
            if command in ("pause", "press", "open", "leave"):
                is_playing = command == "press" or (command == "pause" and not is_playing)
                self.tapped = self.tapped if is_playing else Hands()
            self.is_holding ^= command == "hold" and bool(self.policy)
            if not runs:
                clock.step_due = monotonic()
            if waits and command == "press":
                self._step(take)
                self._show(take)
            elif runs and command is None and monotonic() >= clock.step_due:
                clock.stepped(monotonic())
                self._step(take)
                if clock.wants_frame(monotonic()):
                    self._show(take)
            elif command and not is_playing:
                self._show(take)
        return None

    def _step(self, take: Take) -> None:
        game, tapped, self.tapped = take.game, self.tapped, Hands()
        hands = Hands(tapped.held | self.hands.held, self.hands.pointer or tapped.pointer)
        action = self.device.act(game.observation) if self.device else None
        if action is None and self.policy and not (hands or self.is_holding):
            return take.step(self.policy(game.observation), by_person=False)
        if action is None:
            last = game.actions[-1] if len(take) else self.controls.first_action(self.env)
            action = self.controls.action(hands, last)
        return take.step(action, by_person=True)

    def _review(self, take: Take, command: Command | None) -> Episode | None:
        """The take is saved before the person is asked: by the env's verdict, or as a failure."""
        number, verdict = len(self.takes), take.game.success
        self._show(take)
        is_decided = command in MARKS
        while True:
            succeeded = command == "success" or (command != "failure" and bool(verdict))
            episode = take.episode(succeeded, has_policy=bool(self.policy))
            try:
                self.takes.put(number, None if command == "discard" else episode)
                trouble = None
            except ImitationError as error:  # The take stays in hand, and a key tries again.
                trouble = str(error)
            self.page.show(takes=[*map(_described, self.takes)], trouble=trouble)
            if is_decided and not trouble:
                return None if command == "discard" else episode
            if command == "stop":
                raise ImitationError(trouble)
            self.page.show(state="review", verdict=verdict)
            answers = (*MARKS, "discard", "stop", *["end"] * (verdict is not None))
            while (command := self._listen(PATIENCE)) not in answers:
                pass
            is_decided = True

    def _listen(self, seconds: float) -> Command | None:
        heed_signals()
        if (event := self.page.next_event(seconds)) is None:
            return None
        self.hands = Hands(event.held, event.pointer)
        if event.command == "press":  # A tap between two steps still counts for one.
            self.tapped = self.hands
        if event.command in ("slower", "faster"):
            self.clock.change_speed(2 if event.command == "faster" else 0.5, monotonic())
        self.is_stopped |= event.command == "stop"
        return event.command

    def _show(self, take: Take, **news: Any) -> None:
        counts = {"steps": len(take), "total": f"{sum(take.rewards):,.1f}"}
        is_needed = bool(take.by_person and take.by_person[-1])
        needed = {"needed": sum(take.by_person), "is_needed": is_needed}
        self.page.show(picture=self._picture(), **counts, **needed, **news)
        self.clock.drawn_at = monotonic()

    def _picture(self) -> str:
        try:
            return as_address(picture_of(self.env, self.environment.id))
        except ImitationError:
            raise
        except FAILURES as error:
            cause = f"it raised {described(error)}. Mend its render(), or install what that names."
            cause = NO_GL if ABOUT_GL.search(cause) else cause
            raise ImitationError(f"Cannot show {self.environment.id}: {cause}") from error


def _described(take: Episode) -> dict[str, Any]:
    row = {"steps": len(take), "succeeded": bool(take.quality)}
    if (flags := take.interventions) is None:
        return row
    return row | {
        "needed": int(flags.sum()),
        "times": int(flags[0] + (flags[1:] > flags[:-1]).sum()),
    }
