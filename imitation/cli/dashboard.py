"""imitate dashboard"""

from imitation.errors import ImitationError, one_line


def dashboard(entity: str, project: str = "imitation", name: str = "imitation") -> None:
    """usage: imitate dashboard entity=TEAM_OR_USER [project=imitation] [name=imitation]

    Adds a saved view to a wandb project: score, reward, discriminator health, agent, cloning and
    speed, with the seeds of each setting as one line. It needs `wandb login`.

    example:
      imitate dashboard entity=my-lab project=walkers
    """
    from imitation.report.dashboard import build_workspace

    try:
        print(build_workspace(entity, project, name).save().url)
    except ImitationError:
        raise
    except Exception as error:  # wandb has no common base for its errors.
        raise ImitationError(
            f"wandb did not take the dashboard ({one_line(error, 200)}). "
            "Check `wandb login`, entity= and project=."
        ) from error
