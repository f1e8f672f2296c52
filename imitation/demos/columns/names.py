"""Which keys or columns play which role, by their names alone."""

import re
from collections.abc import Sequence
from functools import lru_cache

from imitation.data.nested import natural_order
from imitation.demos.keys import Role

Chosen = dict[Role, list[str]]
"""Each role's key, or those of its parts in order."""

_STATES = "observation obs ob obse state o s"
_EPISODES = "episode ep eps trajectory traj demo rollout trial path"
_NUMBERED = "%s_id %s_index %s_idx %s_number %s_num %s_no %s"


def _forms(words: str, patterns: str) -> str:
    return " ".join(pattern % word for word in words.split() for pattern in patterns.split())


# In the singular, and in order of preference. An earlier role takes its keys first.
SYNONYMS: dict[Role, str] = {
    "has_next_observation": "has_next_observation",
    "rewards": "reward rew next_reward env_reward true_reward r",
    "next_observations": _forms(_STATES, "next_%s %s_next new_%s %s_prime %s_tp1"),
    "observations": _forms(_STATES, "%s current_%s cur_%s"),
    "actions": "action act ac control ctrl a u",
    "terminations": "termination terminated terminal is_terminal term absorbing terminals1",
    "truncations": "truncation truncated timeout time_limit_truncated trunc",
    "dones": "done is_done episode_terminal next_done episode_end is_last last end d",
    "continues": "not_done mask valid filled attention_mask",
    "starts": "episode_start is_first first start new indice offset episode_start_indice",
    "lengths": _forms("length len", "%s " + _forms(_EPISODES, "%s_%%s")),
    "episode_ids": _forms(_EPISODES, _NUMBERED),
    "step_numbers": _forms("step timestep frame", _NUMBERED) + " t timestamp time",
    "tasks": _forms("task", _NUMBERED) + " task_name language_instruction instruction",
}
VECTORS: tuple[Role, ...] = ("observations", "next_observations", "actions")
FLAGS: tuple[Role, ...] = ("terminations", "truncations", "dones")
MARKS: tuple[Role, ...] = ("continues", "starts", "lengths", "episode_ids", "step_numbers")
ABOUT_A_FIELD = {"mean", "std", "var", "rms", "space", "dim", "shape", "size", "name", "names"}
ABOUT_A_FIELD |= {"log", "logp", "prob", "probs", "logits", "mask", "dict", "noise", "norm"}
FILLERS = {"expert", "demo", "demos", "all", "data", "buf", "buffer", "list", "array", "batch", "t"}
RATES = ("fps", "frame_rate", "framerate", "frequency", "control_freq", "hz")


@lru_cache(maxsize=256)
def match_roles(keys: tuple[str, ...]) -> Chosen:
    words = {key: words_of(key) for key in keys}
    plain = {key: [word for word in each if word not in FILLERS] for key, each in words.items()}
    alike = [len(set(place)) == 1 for place in zip(*words.values(), strict=False)]
    shared = [*alike, False].index(False)  # As in hopper_obs and hopper_actions.
    roles: Chosen = {}
    for spelling in (words, plain, {key: each[shared:] for key, each in words.items()}):
        for role in [role for role in SYNONYMS if role not in roles]:
            taken = {key for found in roles.values() for key in found}
            if found := _match(role, {k: v for k, v in spelling.items() if k not in taken}):
                roles[role] = found
    if "observations" in roles and "next_observations" not in roles:  # obs_buf and obs2_buf
        (first, *others), spelt = roles["observations"], {tuple(v): k for k, v in plain.items()}
        if not others and (second := spelt.get((*plain[first], "2"))):
            roles["next_observations"] = [second]
    return roles


@lru_cache(maxsize=256)
def is_numbered(key: str) -> bool:
    return bool(words := words_of(key)) and words[-1].isdigit()


def is_serial(name: str) -> bool:
    return any(map(str.isdigit, name))


def ordered(keys: Sequence[str]) -> list[str]:
    """Numbers sort, so obs_10 follows obs_9. Names keep the file's order: it is the only hint."""
    stems = {key: re.sub(r"[\d\W_]+", "", key.lower()) for key in keys}
    by_number = sorted(keys, key=lambda key: natural_order("_".join(words_of(key))))
    queues = {stem: iter([k for k in by_number if stems[k] == stem]) for stem in {*stems.values()}}
    return [next(queues[stem]) for stem in stems.values()]


def words_of(key: str) -> list[str]:
    key = re.sub(r"_B(_T)?(_D\w+)?$", "", key)  # openai/imitation names an array's axes.
    key = re.sub(r"\s+[(\[][^\d]*[)\]]$", "", key)  # A unit.
    return re.findall(r"[^\W\d_]+|[0-9]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", key).lower())


def _match(role: Role, spellings: dict[str, list[str]]) -> list[str]:
    candidates = []
    for synonym in SYNONYMS[role].split():
        stem = synonym.replace("_", "")
        rests = {k: rest for k, w in spellings.items() if (rest := _after(stem, w)) is not None}
        whole = [key for key, rest in rests.items() if not rest][:1]
        numbers = {key: rest for key, rest in rests.items() if rest and "".join(rest).isdigit()}
        if role not in VECTORS:
            numbers = {}
        if whole and (["1"] not in numbers.values() or ["0"] in numbers.values()):
            return whole
        if numbers:  # After obs may come obs.1, where a table had the name twice.
            return whole + sorted(numbers, key=lambda key: [int(n[:18]) for n in numbers[key]])
        if role in VECTORS and len(stem) > 2:
            candidates.append([key for key, rest in rests.items() if not ABOUT_A_FIELD & {*rest}])
    return ordered(next(filter(None, candidates), []))


def _after(stem: str, words: list[str]) -> list[str] | None:
    """The words that follow the stem or its plural, however that is divided into words."""
    for count in range(1, min(len(words), 4) + 1):
        if "".join(words[:count]) in (stem, f"{stem}s"):
            return words[count:]
        if count > 1 and "".join([words[0].removesuffix("s"), *words[1:count]]) == stem:
            return words[count:]  # observations_next
    return None
