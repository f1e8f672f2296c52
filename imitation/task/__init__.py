"""What a run learns from and is judged on: the env, the demonstrations, and facts of both."""
