"""Remembers, across tests, what is the same in each of their thousands of runs.

Each of these is still computed by the real code, the first time that its inputs are seen.
"""

import hashlib
import pickle
import re
from dataclasses import replace

from hydra._internal import config_loader_impl
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.hydra import Hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import OmegaConf

from imitation.config.composition import CONF_DIR
from imitation.data.files import replacing
from imitation.monitoring import curve
from imitation.runs.measures import clock_of
from imitation.task.closeness import Closeness
from imitation.training import record
from imitation.training.evaluation import ReferenceReturns

PLAIN_ENVS = ("Pendulum-v1", "CartPole-v1", "Hopper-v5", "Walker2d-v5", "HalfCheetah-v5")


def remembered(function, key_of):
    """A key of None is never remembered. Each caller gets a copy of its own."""
    known = {}

    def call(*arguments, **named):
        if (key := key_of(*arguments, **named)) is None:
            return function(*arguments, **named)
        if key not in known:
            known[key] = pickle.dumps(function(*arguments, **named))
        return pickle.loads(known[key])

    return call


def _is_ours_alone(repo):
    return [each.path for each in repo.get_sources() if each.scheme() == "file"] == [str(CONF_DIR)]


def _defaults_list(create):
    known = {}

    def call(repo, config_name, overrides_list, **options):
        if not _is_ours_alone(repo):
            return create(repo, config_name, overrides_list, **options)
        fixed = [each for each in overrides_list if not each.is_sweep_override()]
        groups = [each for each in fixed if repo.group_exists(each.key_or_group)]
        key = config_name, *(each.input_line for each in groups), *options.values()
        if key not in known:
            known[key] = create(repo, config_name, groups, **options)
        values = [each for each in fixed if each not in groups]
        return replace(known[key], config_overrides=[*known[key].config_overrides, *values])

    return call


def _without_the_time(compose):
    """Merging resolves `now`, and the config would keep that answer."""

    def call(*arguments, **named):
        OmegaConf.clear_cache(config := compose(*arguments, **named))
        return config

    return call


def _curve(draw):
    """A figure is drawn once for each set of lines that it can have."""
    known = {}

    def call(path, rows, title):
        lines = {key for row in rows for key in row if row[key] is not None}
        lines &= {key for panel in curve.PANELS.values() for key in panel}
        key = frozenset(lines), clock_of(rows[-1] if rows else {}), title.isascii()
        if key in known:
            with replacing(path) as temporary:
                temporary.write_bytes(known[key])
            return
        draw(path, rows, title)
        if path.is_file():
            known[key] = path.read_bytes()

    return call


def _plain_env(environment, reference, count=20, pool=None):
    is_plain = environment.id in PLAIN_ENVS and not (environment.wrappers or environment.function)
    return (environment.id, repr(environment.kwargs), reference, count) if is_plain else None


def _mode(hydra, config_name, overrides):
    """Hydra composes the whole config once more, only to learn whether it is a sweep."""
    if not _is_ours_alone(hydra.config_loader) or any("searchpath" in each for each in overrides):
        return None
    return tuple(
        each for each in overrides if re.match(r"[+~]*(hydra\.mode|search|experiment)", each)
    )


def _search_path(process):
    def call(loader, config_name, overrides, repo):
        if not _is_ours_alone(repo) or any("searchpath" in each.input_line for each in overrides):
            process(loader, config_name, overrides, repo)

    return call


def _courses(closeness, courses):
    points = b"".join(each.points.tobytes() for each in (*closeness.shown, *courses))
    return hashlib.sha1(points).digest(), repr([each[1:] for each in (*closeness.shown, *courses)])


def install():
    Hydra.get_mode = remembered(Hydra.get_mode, _mode)
    ConfigLoaderImpl._process_config_searchpath = _search_path(
        ConfigLoaderImpl._process_config_searchpath
    )
    OverridesParser.parse_rule = remembered(OverridesParser.parse_rule, lambda _, *given: given)
    Closeness._judged_by_the_others = remembered(Closeness._judged_by_the_others, _courses)
    FileConfigSource.load_config = remembered(
        FileConfigSource.load_config,
        lambda source, config_path: config_path if source.path == str(CONF_DIR) else None,
    )
    config_loader_impl.create_defaults_list = _defaults_list(
        config_loader_impl.create_defaults_list
    )
    ConfigLoaderImpl._compose_config_from_defaults_list = remembered(
        _without_the_time(ConfigLoaderImpl._compose_config_from_defaults_list),
        lambda _, defaults, repo: repr(defaults) if _is_ours_alone(repo) else None,
    )
    record.draw_curve = _curve(record.draw_curve)
    ReferenceReturns.measure = staticmethod(remembered(ReferenceReturns.measure, _plain_env))
