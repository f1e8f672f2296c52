"""A wandb workspace for these runs, with the seeds of each setting as one line and its band."""

from typing import Any

from imitation.errors import import_extra

SECTIONS = {
    "Score": {
        "Score": ["eval/score"],
        "Closeness": ["eval/closeness"],
        "Success rate": ["eval/success_rate", "train/success_rate"],
        "True return": ["eval/return_mean", "train/episode_return"],
        "Episode length": ["eval/length_mean", "train/episode_length"],
    },
    "Reward": {
        "Mean reward: the expert's should be the higher": [
            "reward/expert_mean",
            "reward/agent_mean",
        ],
        "Deviation: at 0 the reward is flat": ["reward/std"],
        "Learned return: it should move with the true one": ["reward/episode_return"],
    },
    "Discriminator health": {
        "Accuracy: 1 on both sides means that it has won": [
            "reward/expert_accuracy",
            "reward/agent_accuracy",
        ],
        "Logits": ["reward/expert_logit", "reward/agent_logit"],
        "Loss and gradient penalty": ["reward/loss", "reward/gradient_penalty"],
    },
    "Agent": {
        "Entropy": ["agent/entropy"],
        "Value": ["agent/q"],
        "Critic's error": ["agent/critic_loss", "agent/value_error"],
        "Cloning loss": ["agent/cloning_loss"],
    },
    "Cloning": {
        "Held-out loss": ["eval/held_out_loss"],
        "Cloning loss": ["agent/cloning_loss"],
        "Score": ["eval/score"],
        "Closeness": ["eval/closeness"],
        "Success rate": ["eval/success_rate"],
        "True return": ["eval/return_mean"],
        "Seconds": ["wall_seconds"],
    },
    "Speed": {
        "Seconds": ["wall_seconds"],
        "Seconds in each phase": [
            f"seconds/{name}" for name in ("simulator", "agent", "reward", "evaluation")
        ],
    },
}
CLOCKS = {"Cloning": "updates"}  # Its env steps stay 0.


def build_workspace(entity: str, project: str, name: str) -> Any:
    workspaces = import_extra("wandb_workspaces.workspaces", "dashboard", "The dashboard")
    panels = import_extra("wandb_workspaces.reports.v2", "dashboard", "The dashboard")
    band = {"groupby_aggfunc": "mean", "groupby_rangefunc": "stderr"}
    sections = [
        workspaces.Section(
            name=section,
            is_open=True,
            panels=[
                panels.LinePlot(title=title, x=CLOCKS.get(section, "env_steps"), y=y, **band)
                for title, y in plots.items()
            ],
        )
        for section, plots in SECTIONS.items()
    ]
    return workspaces.Workspace(
        entity=entity,
        project=project,
        name=name,
        sections=sections,
        settings=workspaces.WorkspaceSettings(x_axis="env_steps", max_runs=50),
        runset_settings=workspaces.RunsetSettings(groupby=[workspaces.Config("setting")]),
    )
