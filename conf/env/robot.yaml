# @package _global_
# Any MuJoCo model, which is to move as the clips of demos.path do. auto: derived from the model and the clips.
defaults:
  - override /reward_model: tracking
  - override /guidance: none

env:
  _target_: imitation.motion.robot_environment
  model: ???                 # The robot's MJCF file.
  tracks: auto               # Whether the policy follows the clip frame by frame. Otherwise it has no phase, and is given a speed. With auto it does under reward_model=tracking.
  seconds: 10.0              # How long an episode lasts.
  rate: auto                 # Control steps a second. With auto it is 8 * sqrt(gravity / leg length), which is 25 for a humanoid. It is rounded to whole steps of the model.
  stiffness: auto            # Each servo's torque for a radian of error: one number, or one for each joint. With auto it is the model's, and for a motor twice its greatest torque.
  damping: auto              # Its torque for a radian a second. With auto it is the model's, or else 0.025 of the stiffness.
  action_range: auto         # By how many radians an action can move each servo's target.
  fall_height: auto          # It has fallen when its root is this many metres below the clip's. With auto it is 0.3 of the root's height.
  fall_tilt: 0.8             # It has also fallen when it leans this many radians from the clip's posture.
  speeds: auto               # The least and the greatest commanded speed in m/s, where it does not track. With auto they are the slowest and the fastest clip's.
  clip_joints: []            # The model's name for each joint of the clips, in the files' order, where they have no names or others.
  clip_rotation: null        # How the clips write the root's rotation: wxyz, xyzw, euler (intrinsic XYZ) or rotvec. With null the layout and the data say.
  clip_degrees: false        # Whether the clips' angles are degrees.
  loop: null                 # Whether the clips repeat. With null a file says, or else a clip does if its end meets its start.
  lift: null                 # By how many metres the clips are raised. With null, each until its feet meet the floor.
  randomize: 0.0             # With true or 1, each episode has other masses, friction and delay, and the robot is pushed. Other numbers scale all four.
  mass_spread: 0.15          # Each body's mass is then multiplied by up to exp of this, either way.
  friction_spread: 0.4       # The same, for all friction.
  delay: 0.01                # The longest delay of an action, in seconds. It is always less than a control step.
  push: null                 # By how many m/s a push changes the root's velocity, also without randomize. With null it is randomize * push_share * sqrt(gravity * height).
  push_share: 0.2            # See push. sqrt(gravity * height) is about the speed at which a walk turns into a run.
  push_every: 2.0            # The mean seconds between two pushes.
  num_envs: 8                # How many copies of the env collect steps together.
  processes: 0               # Subprocesses that share the envs. 0: they step in this process.
  training_time_limit: auto  # Time out training episodes after this many steps. With null, never.
  kwargs: {}                 # The width and the height of its pictures.
  wrappers: []               # Each is {_target_: ..., _partial_: true, ...}.
  training_wrappers: []      # The same, but never in an evaluation: noise, reward shaping.
