"""From a folder of runs to tables, figures and one page; and the wandb dashboard."""
