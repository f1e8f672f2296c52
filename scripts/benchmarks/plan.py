"""What is measured: each section is a list of settings, and each setting a job a seed."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.demonstrators import EXPERTS, played, push_right
from benchmarks.jobs import Job, Result
from benchmarks.peers import Peer
from imitation import Episode, ImitationError, load_demos
from imitation.cli.composition import compose_config
from imitation.demos.episodes import digest
from imitation.demos.native import save_demos
from imitation.demos.selection import BUNDLED

DRIVERS = Path(__file__).parent / "drivers"
SECTIONS = (
    *("main", "peer", "throughput", "limit", "data", "ablation", "long"),
    *("classic", "methods", "variations", "hopper_methods"),
    *("ranking", "bonuses", "agents", "transfer"),
    *("reading", "sources", "switches", "launchers", "report"),
)
ENVS = ("hopper", "ant", "walker2d", "halfcheetah")
FIRST_SEED = 200  # Tuning used seeds below this.
FEW = 3  # Seeds of a control, and of the sections that support the main one.

GUIDED, UNGUIDED, PEER = "gail+bc", "gail", "imitation 1.0.1"
CROSSING_EPISODES = 5  # Of the evaluations that time a score of 0.9, ours and the peer's.
PEER_ROUND = 4096

ABLATIONS = {
    "no warm start": ["guidance.warm_start_updates=0"],
    "no cloning term": ["guidance.cloning_weight=0"],
    "no demonstration rows": ["guidance.demo_share=0"],
    "1-step returns": ["agent.n_step=1"],
    "no averaging or annealing": ["agent.average_rate=1", "agent.anneal_to=1"],
    "no gradient penalty": ["discriminator.gradient_penalty=0"],
}
PEERS_PPO_GAIL = [
    *("agent=ppo", "guidance=none", f"agent.round_steps={PEER_ROUND}", "agent.epochs=20"),
    *("agent.batch_size=512", "agent.clip=0.1", "agent.entropy_weight=0.00126"),
    *("agent.learning_rate=4.4e-5", "agent.initial_log_std=0", "policy.hidden_sizes=[64,64]"),
    *("agent.critic_hidden_sizes=[64,64]", "discriminator.hidden_sizes=[32,32]"),
    *("discriminator.gradient_penalty=0", "reward_model.updates=8", "reward_model.batch_size=128"),
    "reward_model.normalize_returns=true",
]
NO_EVALUATION = ["schedule.evaluate_every=1e9", "schedule.episodes=1", "schedule.final_episodes=1"]
FINAL_EVALUATION = ["schedule.evaluate_every=1e9", "schedule.episodes=1"]
IMITATION_REWARDS = ("gail", "airl", "gcl", "red", "pwil", "pdeil", "sqil", "constant")
GRAVITY = 7


@dataclass(frozen=True)
class Setting:
    row: str
    column: str
    jobs: list[Job]

    def results(self) -> list[Result]:
        return [result for job in self.jobs if (result := job.result())]


@dataclass(frozen=True)
class Plan:
    out: Path
    demos: Path
    episode: int
    extra: Path | None
    seeds: int
    overrides: Sequence[str]

    def section(self, name: str) -> list[Setting]:
        return list(getattr(self, f"_{name}")())

    def jobs(self, sections: Sequence[str]) -> list[Job]:
        """Settings that two sections share are run once."""
        settings = [setting for name in sections for setting in self.section(name)]
        jobs = {job.folder: job for setting in settings for job in setting.jobs}
        return sorted(jobs.values(), key=lambda job: (job.alone, job.folder.name))  # By seed.

    @cached_property
    def episodes(self) -> dict[str, Path]:
        """For each env that has a file, a file of the one episode to imitate."""
        paths = {}
        for env in ENVS:
            if (source := self.demos / f"{env}.npz").exists():
                if not 1 <= self.episode <= len(episodes := load_demos(source)):
                    raise ImitationError(
                        f"{source} has {len(episodes)} episodes. Change --episode."
                    )
                paths[env] = self._saved(env, [episodes[self.episode - 1]])
        if not paths:
            raise ImitationError(
                f"{self.demos} has no ENV.npz for {', '.join(ENVS)}. Change --demos."
            )
        return paths

    def _main(self) -> Iterator[Setting]:
        for env in self.episodes:
            yield self._guided(env)
        for env in self.episodes:
            task, budget = self._task(env), compose_config([f"env={env}"])["steps"]
            controls = FEW if env in ("hopper", "walker2d") else 1
            yield self._train(env, "constant+bc", [*task, "reward_model=constant"], controls)
            yield self._train(env, "bc", [*task, "agent=bc"], FEW)
            unguided = [*task, "guidance=none", f"steps={budget}"]
            yield self._train(env, f"{UNGUIDED}, same steps", unguided, 1)

    def _peer(self) -> Iterator[Setting]:
        if "hopper" in self.episodes:
            limits = [500 * PEER_ROUND, 10 * PEER_ROUND, CROSSING_EPISODES]
            yield self._peer_gail("hopper", limits, seeds=1)
            timed = [*self._task("hopper"), f"schedule.episodes={CROSSING_EPISODES}"]
            yield self._train("hopper", UNGUIDED, [*timed, "guidance=none"], FEW)
            yield self._guided("hopper")

    def _throughput(self) -> Iterator[Setting]:
        if "hopper" not in self.episodes:
            return
        task, steps = [*self._task("hopper"), *NO_EVALUATION], 10 * PEER_ROUND
        yield self._peer_gail("PPO-GAIL", [steps, steps, 1], 2)
        yield self._train("PPO-GAIL", "ours", [*task, *PEERS_PPO_GAIL, f"steps={steps}"], 2)
        peer = Peer("sb3", self.out / "peers" / "sb3")
        for width, batch, steps in ((128, 128, 4096), (256, 256, 1536)):
            row, sizes = f"SAC 2x{width}, batch {batch}", f"[{width},{width}]"
            command = [*peer.command, DRIVERS / "sb3_sac.py", "{seed}", steps, width, batch, 16]
            yield self._setting(row, "Stable-Baselines3", command, 2, peer.install)
            same = [f"policy.hidden_sizes={sizes}", f"agent.critic_hidden_sizes={sizes}"]
            same += [f"agent.batch_size={batch}", "agent.round_steps=32", "agent.start_steps=0"]
            same += ["agent.updates_per_step=0.5", "agent.actor_every=1", "agent.num_critics=2"]
            same += ["agent.n_step=1", "agent.critic_layer_norm=false", "agent.random_steps=0"]
            same += ["agent.learn_temperature=true", "agent.actor_delay=0", f"steps={steps}"]
            yield self._train(row, "ours", [*task, "reward_model=env", *same], 2)

    def _limit(self) -> Iterator[Setting]:
        for env, path in self.episodes.items():
            command = [sys.executable, DRIVERS / "bare_env.py", env, path]
            yield self._setting(env, "bare", command, 1)
            yield self._guided(env)

    def _classic(self) -> Iterator[Setting]:
        falls = self._saved("cartpole-falls", [push_right(seed) for seed in range(10)])
        tasks = {env: [f"env={env}"] for env in ("cartpole", "pendulum")}
        tasks["cartpole, falling"] = ["env=cartpole", f"demos.path={falls}"]
        for name, task in tasks.items():
            for agent in ("sac", "ppo"):
                for reward in ("gail", "constant"):
                    overrides = [*task, "guidance=none", f"agent={agent}", f"reward_model={reward}"]
                    seeds = FEW if reward == "gail" else 1
                    yield self._train(f"{name}, {agent}", reward, overrides, seeds)

    def _methods(self) -> Iterator[Setting]:
        for method in IMITATION_REWARDS:
            yield self._train(method, "pendulum", _unguided_pendulum(method), FEW)

    def _variations(self) -> Iterator[Setting]:
        other = self._saved("pendulum-ppo", played("pendulum", EXPERTS / "pendulum_ppo", 10))
        for method in IMITATION_REWARDS:
            task = _unguided_pendulum(method)
            yield self._train(method, "a PPO expert", [*task, f"demos.path={other}"], FEW)
            yield self._train(method, "guidance=bc", [*task, "guidance=bc"], 1)

    def _hopper_methods(self) -> Iterator[Setting]:
        if "hopper" in self.episodes:
            task = ["env=hopper", f"demos.path={(self.demos / 'hopper.npz').resolve()}"]
            task += ["guidance=none", "steps=40000", *FINAL_EVALUATION]
            for method in IMITATION_REWARDS:
                yield self._train(method, "hopper", [*task, f"reward_model={method}"], FEW)

    def _ranking(self) -> Iterator[Setting]:
        for method in ("trex", "drex"):
            yield from self._with_either_guidance(method, ["env=pendulum"])

    def _bonuses(self) -> Iterator[Setting]:
        task = ["env=mountaincar", *FINAL_EVALUATION]
        for method in ("rnd", "icm", "ngu"):
            yield from self._with_either_guidance(method, task)
        # A weight of 0 removes the bonus and keeps every setting of the agent.
        control = [*task, "reward_model=rnd", "reward_model.weight=0", "reward_model.frozen=true"]
        yield self._train("no bonus", "guidance=none", control, FEW)

    def _with_either_guidance(self, method: str, task: list[str]) -> Iterator[Setting]:
        for guidance, seeds in (("guidance=none", FEW), ("guidance=bc", 1)):
            yield self._train(method, guidance, [*task, f"reward_model={method}", guidance], seeds)

    def _agents(self) -> Iterator[Setting]:
        for agent, env in (("td3", "pendulum"), ("ddpg", "pendulum"), ("dqn", "acrobot")):
            task = [f"env={env}", f"agent={agent}", "guidance=none", *FINAL_EVALUATION]
            for reward, seeds in (("env", FEW), ("gail", FEW), ("constant", 1)):
                overrides = [*task, f"reward_model={reward}"]
                yield self._train(f"{agent}, {env}", reward, overrides, seeds)

    def _transfer(self) -> Iterator[Setting]:
        row = f"gravity {GRAVITY}"
        command = [sys.executable, DRIVERS / "transfer.py", GRAVITY, "seed={seed}", *self.overrides]
        yield self._setting(row, "AIRL's reward from gravity 10", command, FEW)
        task = ["env=pendulum", f"+env.kwargs.g={GRAVITY}", "guidance=none"]
        for reward in ("env", "constant"):
            yield self._train(row, reward, [*task, f"reward_model={reward}"], 1)

    def _data(self) -> Iterator[Setting]:
        tasks = {}
        for env in self.episodes:
            if self.demos.resolve() != BUNDLED.resolve():
                tasks[f"{env}, 1 bundled episode"] = [f"env={env}"]
            whole = (self.demos / f"{env}.npz").resolve()
            tasks[f"{env}, all episodes"] = [f"env={env}", f"demos.path={whole}"]
        for path in sorted(self.extra.glob("*-*.*")) if self.extra else []:
            env, _, label = path.stem.partition("-")
            task = [f"env={env}", f"demos.path={path.resolve()}"]
            tasks |= {
                f"{env}, {label}": task,
                f"{env}, {label}, stride 20": [*task, "demos.stride=20"],
            }
        for name, task in tasks.items():
            yield self._train(name, GUIDED, [*task, *FINAL_EVALUATION], 1)
            yield self._train(name, "bc", [*task, "agent=bc"], 1)

    def _ablation(self) -> Iterator[Setting]:
        for env in ("hopper", "walker2d"):
            if env in self.episodes:
                yield Setting("the preset", env, self._guided(env).jobs)
                for name, overrides in ABLATIONS.items():
                    task = [*self._task(env), *overrides, *FINAL_EVALUATION]
                    yield self._train(name, env, task, 1)

    def _long(self) -> Iterator[Setting]:
        if "hopper" in self.episodes:
            yield Setting("usual", "hopper", self._guided("hopper").jobs[:1])
            steps = 10 * compose_config([])["steps"]
            yield self._train("ten times", "hopper", [*self._task("hopper"), f"steps={steps}"], 1)

    def _sources(self) -> Iterator[Setting]:
        if "hopper" not in self.episodes:
            return
        one, whole = self.episodes["hopper"], (self.demos / "hopper.npz").resolve()
        cases = [
            ("minari", "minari", one),
            ("csv", "csv", one),
            ("csv, all episodes", "csv", whole),
        ]
        for row, kind, path in cases:
            command = [sys.executable, DRIVERS / "from_source.py", kind, path, "seed={seed}"]
            yield self._setting(row, "hopper", [*command, *FINAL_EVALUATION, *self.overrides], FEW)

    def _reading(self) -> Iterator[Setting]:
        yield self._own_table("reading")

    def _switches(self) -> Iterator[Setting]:
        yield self._own_table("switches", alone=True)

    def _launchers(self) -> Iterator[Setting]:
        yield self._own_table("launchers", alone=True)

    def _report(self) -> Iterator[Setting]:
        yield self._own_table("report")

    def _own_table(self, name: str, alone: bool = False) -> Setting:
        """A driver whose summary is its table."""
        command = (sys.executable, str(DRIVERS / f"{name}.py"), *self.overrides)
        return Setting(
            name, "table", [Job(self.out / "runs" / name / "table" / "0", command, None, alone)]
        )

    def _task(self, env: str) -> list[str]:
        return [f"env={env}", f"demos.path={self.episodes[env]}"]

    def _guided(self, env: str) -> Setting:
        timed = [f"schedule.episodes={CROSSING_EPISODES}"] if env == "hopper" else []
        return self._train(env, GUIDED, [*self._task(env), *timed], self.seeds)

    def _train(self, row: str, column: str, overrides: list[str], seeds: int) -> Setting:
        command = [sys.executable, "-m", "imitation.cli", "train", *overrides, *self.overrides]
        return self._setting(row, column, [*command, "seed={seed}", "hydra.run.dir=."], seeds)

    def _peer_gail(self, row: str, limits: list[int], seeds: int) -> Setting:
        peer = Peer("imitation", self.out / "peers" / "imitation")
        command = [
            *peer.command,
            DRIVERS / "peer_gail.py",
            self.episodes["hopper"],
            "{seed}",
            *limits,
        ]
        return self._setting(row, PEER, command, seeds, peer.install)

    def _setting(
        self,
        row: str,
        column: str,
        command: Sequence[object],
        seeds: int,
        prepare: Callable[[], None] | None = None,
    ) -> Setting:
        folder = self.out / "runs" / f"{row}/{column}".replace(",", "").replace(" ", "-")
        jobs = []
        for seed in map(str, range(FIRST_SEED, FIRST_SEED + min(seeds, self.seeds))):
            arguments = tuple(str(part).replace("{seed}", seed) for part in command)
            jobs.append(Job(folder / seed, arguments, prepare))
        return Setting(row, column, jobs)

    def _saved(self, name: str, episodes: list[Episode]) -> Path:
        """Named by its content, so results from other demonstrations are never reused."""
        path = self.out / "demos" / f"{name}-{digest(episodes)[:8]}.npz"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            save_demos(path, episodes)
        return path


def _unguided_pendulum(method: str) -> list[str]:
    task = ["env=pendulum", "guidance=none", "demos.episodes=10", *FINAL_EVALUATION]
    return [*task, f"reward_model={method}"]
