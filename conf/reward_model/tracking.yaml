# For env=robot. Each term is weight * exp(-(error / width)^2), against the clip's frame of the same moment.
# Their sum is multiplied by the root of the angles' term.
_target_: imitation.rewards.Tracking
weights:
  angles: 0.4    # The weight of the joints' angles.
  speeds: 0.0    # That of the joints' speeds.
  posture: 0.15  # That of the root's lean and height.
  velocity: 0.1  # That of the root's velocity.
  spin: 0.05     # That of the root's angular velocity.
  limbs: 0.1     # That of the heights of the feet and the hands.
  drift: 1.0     # That of the speed and the rate of turning, averaged over about a step of the robot.
  effort: 0.15   # That of small actions.
widths:
  angles: 0.7    # The width for the angles, as a share of the spread of the clips' poses.
  speeds: 1.0    # For the speeds, as a share of their spread in the clips.
  posture: 0.2   # For the lean in radians, and for the height as a share of it.
  velocity: 0.4  # For the velocity, as a share of the clips' typical speed.
  spin: 1.0      # For the angular velocity, in radians a second.
  limbs: 0.05    # For the limbs, as a share of the root's height.
  drift: 0.3     # For the drift, as a share of the typical speed, and of 2 radians a second.
  effort: 0.6    # For the actions, as a share of their range.
