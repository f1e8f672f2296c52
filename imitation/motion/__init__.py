"""env=robot: an env made of any MuJoCo model, and the motion clips that it is to follow."""

from imitation.motion.environment import RobotEnvironment, robot_environment

__all__ = ["RobotEnvironment", "robot_environment"]
