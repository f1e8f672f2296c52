"""The config tree, and the two traps of tuned layers."""

import inspect
import re
from pathlib import Path

import pytest
import yaml
from hydra.utils import get_class, get_object

from imitation.config.composition import CONF_DIR, compose_config
from imitation.config.inputs import build_environment
from imitation.data.arguments import checked
from imitation.demos.native import save_demos
from imitation.recipes.draft import Constants, is_open
from imitation.training.evaluation import RolloutWorker
from tests.support import build, built, trained

LAYERS = {
    key.removeprefix("optional "): re.findall(r"\$\{(\w+)\}", pattern)
    for entry in yaml.safe_load((CONF_DIR / "config.yaml").read_text())["defaults"][1:]
    for key, pattern in entry.items()
    if "tuned/" in key
}
TUNED = sorted(path.relative_to(CONF_DIR) for path in (CONF_DIR / "tuned").rglob("*.yaml"))


OF_THE_WRAPPER = ("residual", "residual_scale")
BY_THE_RECIPE = (
    "gamma",
    "n_step",
    "n_step_share",
    "observation_gain",
    "updates",
    "updates_per_step",
)


def choices_of(path):
    groups = LAYERS["/".join(path.parts[:2])]
    return dict(zip(groups, path.with_suffix("").parts[2:], strict=True))


def options_of(group):
    return sorted(path.stem for path in (CONF_DIR / group).glob("*.yaml"))


@pytest.mark.parametrize("path", TUNED, ids=str)
def test_a_tuned_layer_sets_real_keys_of_its_own_groups(path):
    choices, text = choices_of(path), (CONF_DIR / path).read_text()
    assert text.startswith("# @package _global_")
    assert yaml.safe_load(text).keys() <= {*choices, "steps", "demos", "recipe"}
    overrides = [f"{group}={option}" for group, option in choices.items()]
    overrides += ["reward_model.path=unread"] * (choices.get("reward_model") == "saved")
    overrides += ["env.id=Pendulum-v1"] * (choices.get("env") == "gym")
    config, layer = compose_config(overrides), yaml.safe_load(text)
    checked("recipe", Constants, config["recipe"])
    for group in choices.keys() & layer.keys():
        constructor = get_class(config[group]["_target_"].replace("GAILProximity", "GAIL"))
        checked(group, constructor, layer[group])  # Refuses an unknown key, or a wrong value.


def test_no_tuned_layer_names_a_task():
    assert {choices_of(path).get("env") for path in TUNED} == {None}


@pytest.mark.parametrize("env", sorted(set(options_of("env")) - {"gym", "none", "robot"}))
def test_a_preset_says_nothing_of_how_to_learn_and_guidance_changes_only_itself(env):
    chosen = [f"env={env}", *["env.task=any"] * (env in ("metaworld", "fetch"))]
    guided, unguided = (compose_config([*chosen, f"guidance={name}"]) for name in ("bc", "none"))
    kinds = [
        f"{group}={'cnn' if env == 'pong' else 'mlp'}" for group in ("policy", "discriminator")
    ]
    kinds += [f"agent={guided['agent']['_target_'].split('.')[-1].lower()}"]
    plain = compose_config(["env=gym", "env.id=Any-v0", *kinds])
    for key in ("agent", "policy", "reward_model", "discriminator", "guidance", "steps"):
        assert guided[key] == plain[key], key
    own = {"guidance": {"_target_": "imitation.agents.Guidance"}, "recipe": unguided["recipe"]}
    assert unguided == guided | own


def test_a_value_from_the_command_line_wins_over_tuned_values_and_experiments():
    for preset in (["reward_model=ngu", "agent=r2d2"], ["experiment=rl_toolkit"]):
        assert compose_config(preset)["agent"]["gamma"] and compose_config(preset)["steps"]
        config = compose_config(["agent.gamma=0.123", "steps=7", *preset])
        assert (config["agent"]["gamma"], config["steps"]) == (0.123, 7)


@pytest.mark.parametrize(
    ("group", "option"),
    [
        (group, option)
        for group in ("agent", "reward_model", "policy", "discriminator", "logger")
        for option in options_of(group)
    ],
)
def test_python_and_yaml_have_the_same_defaults(group, option):
    text = yaml.safe_load((CONF_DIR / group / f"{option}.yaml").read_text())
    keys = text.get(group, text)
    parameters = inspect.signature(get_object(keys.pop("_target_"))).parameters
    for key, value in keys.items():
        if (
            key == "defaults"
            or value == "auto"
            or str(value).startswith(("???", "${"))
            or key in OF_THE_WRAPPER
            or (isinstance(value, dict) and parameters[key].default is inspect.Parameter.empty)
        ):
            continue
        if is_open(f"{group}.{key}", value) and parameters[key].default is not None:
            assert key in BY_THE_RECIPE
            continue
        assert parameters[key].default == (tuple(value) if isinstance(value, list) else value), key


def test_the_help_lists_every_option():
    template = yaml.safe_load((CONF_DIR / "config.yaml").read_text())["hydra"]["help"]["template"]
    for folder in CONF_DIR.iterdir():
        if options_of(folder.name):
            listed = re.search(rf"^  {folder.name}  +(.*(\n {{10,}}.*)*)", template, re.MULTILINE)[
                1
            ].split()
            assert sorted(listed) == options_of(folder.name)


@pytest.mark.parametrize("experiment", options_of("experiment"))
def test_every_experiment_trains(experiment):
    chosen, steps = f"experiment={experiment}", 512
    short = ["agent.round_steps=256", "agent.batch_size=64"]
    if experiment in (
        "di_engine_lunarlander",
        "di_engine_pong",
    ):  # They have no bundled demonstrations.
        environment = build_environment(
            compose_config([chosen, "+env.kwargs.max_episode_steps=200"])
        )
        save_demos(
            Path("demos.npz"), list(RolloutWorker(environment, 0).play(lambda running: [0], 1))
        )
        short, steps = ["demos.path=demos.npz", "reward_model.updates=1", "env.num_envs=2"], 16
    algorithm = trained(chosen, *short, f"steps={steps}")
    assert algorithm.env_steps == steps
    methods = {"tianshou_hardcore": "env", "minigrid_ngu": "ngu"}
    assert algorithm.method == methods.get(experiment, "gail")


def test_rl_toolkit_has_its_settings_whatever_the_recipe_would_measure():
    hopper, pendulum = (
        built("experiment=rl_toolkit", f"env={env}").config for env in ("hopper", "pendulum")
    )
    for group in ("agent", "policy", "reward_model", "discriminator"):
        assert hopper[group] == pendulum[group]
    algorithm = build("experiment=rl_toolkit")
    model, layers = algorithm.reward_model, algorithm.reward_model.discriminator.body
    assert (algorithm.agent.name, model.reward_type, model.learning_rate) == ("ppo", "airl", 1e-4)
    assert [layer.in_features for layer in layers[::2]] == [11, 64, 64]
