import pytest

from imitation.training.memory import cgroup_limits


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/\n", {"memory.max": "4000\n"}, [4000]),
        ("0::/job/step\n", {"job/step/memory.max": "max\n", "job/memory.max": "300\n"}, [300]),
        ("5:cpu:/a\n4:memory:/a\n", {"memory/a/memory.limit_in_bytes": "20\n"}, [20]),
        ("0::/other\n", {"job/memory.max": "300\n"}, []),
    ],
    ids=["container", "limit on the parent", "cgroups 1", "another's limit"],
)
def test_the_limits_of_a_container_or_job_are_found(tmp_path, groups, files, expected):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (texts | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(cgroup_limits(tmp_path)) == expected


def test_a_system_without_cgroups_has_no_limits(tmp_path):
    assert not list(cgroup_limits(tmp_path))
