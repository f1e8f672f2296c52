defaults:
  - _self_
  # A group comes before those that may choose its default.
  - guidance: bc
  - policy: mlp
  - discriminator: mlp
  - reward_model: gail_proximity
  - agent: sac
  - env: hopper
  - logger: local
  # Each tuned layer sets keys only of the groups that its path names,
  # so choosing another option also drops the values tuned for the old one.
  - optional tuned/policy_agent: ${policy}/${agent}
  - optional tuned/policy_guidance: ${policy}/${guidance}
  - optional tuned/reward_agent: ${reward_model}/${agent}
  - optional tuned/discriminator_reward: ${discriminator}/${reward_model}
  - optional ranked_demos: ${env}/${reward_model}
  # These layers are for your own values. We ship none.
  - optional tuned/policy_env: ${policy}/${env}
  - optional tuned/agent_guidance: ${agent}/${guidance}
  - optional tuned/agent_env: ${agent}/${env}
  - optional tuned/agent_guidance_env: ${agent}/${guidance}/${env}
  - optional tuned/reward_env: ${reward_model}/${env}
  - optional tuned/reward_agent_env: ${reward_model}/${agent}/${env}
  - optional tuned/discriminator_task: ${discriminator}/${reward_model}/${agent}/${guidance}/${env}
  - experiment: null
  # Our values for Hydra's launchers and sweepers. hydra/launcher=NAME also chooses its preset.
  - hydra/launcher_preset: null
  - hydra/sweeper_preset: null
  - search: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

name: null     # The run's name. With null it is METHOD-AGENT-ENV.
seed: 0        # The same seed gives the same bits.
repeats: 1     # Train this many seeds in one job, from `seed` on. A sweeper sees their mean.
objective: null  # The key of the summary that a sweeper maximises. With null it is the score, else the inferred success rate, else closeness, else the return, else the held-out loss, negated.
init: null     # An earlier run, or a policy file, whose policy this run starts from.
expert: null   # Whom agent=dagger asks: a run, module:function, a Stable-Baselines3 .zip, scripted, or person.
vecnormalize: null  # The VecNormalize file of an expert's .zip, or none. With null it is looked for beside the zip.
steps: null    # The run's budget of env steps, counted over all envs. With null, imitation stops early by itself.
minutes: null  # A limit of time, within about which the run finishes.
keep: null     # Which policy the run ends with: best (by selection.by, or for cloning by held-out loss) or last.
goal: auto     # Whether the task is to hit something.
imitates: auto    # Whether the method's aim is to match the demonstrations. With auto its class says.
time_scale: auto  # In how many steps the demonstrated state moves by one standard deviation.
step_seconds: auto  # How long a step of the env takes. It is stored as 0 where that does not matter.
device: cpu    # Where the networks are: cpu, cuda, cuda:1 or auto.
cores: auto    # How many cores the run may keep busy.
threads: 1     # How many threads torch uses. Networks this small gain nothing from more.
compile: auto  # Whether updates run as compiled code.
bfloat16: auto # Whether large matrix products round their operands to bfloat16.

demos:
  path: null                 # The demonstrations: a file, a folder, a pattern or a Minari id. With null, the bundled ones are used.
  select: auto               # Which episodes to imitate: auto, all, best, a label or mask of the file, or a list of their numbers.
  avoid: 0.25                # The share of a GAIL discriminator's negative examples that come from the episodes which select=auto finds poor.
  reaction_steps: null       # How many steps before a person's takeover are not imitated. null: those of 0.75 seconds, or 15 where the rate is unknown.
  episodes: null             # The first N of those selected. null: all of a file, or bundled_episodes.
  stride: 1                  # Keep only every k-th transition.
  held_out: 0.0              # The share of episodes, rounded down, that is set aside to judge the policy.
  bundled: null              # The name of the bundled ones. The env chooses.
  bundled_episodes: null     # How many of them a run uses. The env chooses.
  # How to read them. null: as their names and shapes suggest.
  fields:
    observations: null       # Where the observations are.
    next_observations: null  # Where the observations after each step are.
    actions: null            # Where the actions are, in the units that the env takes.
    rewards: null            # Where the rewards are.
    terminations: null       # The flags that say that the env ended the episode.
    truncations: null        # The flags that say that the episode ran out of time.
    dones: null              # The flags that mark either kind of end.
    continues: null          # A mask that is 0 at an episode's end, or in padding.
    starts: null             # Where episodes start, as flags or as row numbers.
    lengths: null            # Where the episodes' lengths are.
    episode_ids: null        # The column that names each row's episode.
    step_numbers: null       # The column that gives each row's place in its episode.
    tasks: null              # The column that names each row's task.
    quality: null            # Each episode's label or weight.
    interventions: null      # The flags that say that a person had taken over.
  cameras: null              # Which pictures are parts of the observations: true, false, or a list of their names.
  image_size: null           # Resize each picture to [height, width].
  most_pixels: null          # Without an image_size, larger pictures are shrunk to this many pixels. With null none are.
  layout: null               # The leading axes: steps, episodes (episode, time) or parallel (time, env).
  drop_columns: []           # Columns of the observations to leave out, counted from 0.
  episode_length: null       # End an episode every N steps, or after each length of a list.
  split_at_jumps: false      # End an episode wherever the state jumps.
  delimiter: null            # What separates a table's cells: one character, tab or space.
  decimal: null              # A table's decimal mark: point or comma.
  max_gigabytes: null        # How much they may unpack to. Pictures beyond that stay on disk.
  # Repairs.
  drop_episodes: []          # Episodes to leave out, counted from 0.
  skip_steps: 0              # How many steps to leave out at the start of each episode.
  shift_actions: 0           # 1 gives each state the following row's action, and -1 the previous one's. 2 and -2 go a row further.
  rescale_actions: false     # Stretch the actions to the env's bounds: from [-1, 1] with true, or from [LOW,HIGH].
  action_order: []           # Which of the env's action columns each of the file's is, counted from 0. For one discrete action, which of the env's values each of the file's is.
  flip_actions: []           # The file's action columns whose sign is the opposite of the env's.
  scale_columns: []          # Multiply columns of the observations, to bring them to the env's units: [[COLUMN,FACTOR],...].
  columns: []                # Which of the env's columns the file's observed numbers are, in the file's order: a list, or a range such as 2:8. They may be only some.
  fps: null                  # The file's steps a second, if they are not the env's. Its states are then resampled.
  terminated: null           # Whether the env ended the episodes. null: as the file and the check say.
  repair: true               # Make the repairs that the check is sure of.
  verify: true               # Judge the file against the env's own steps, and refuse what the env contradicts.

# How expert=person plays. null: as suits the env.
person:
  keys: null      # For each number of the action, its keys from the lowest value to the highest, as in [left/none/right,z/x].
  strength: null  # What share of a continuous action's range a key gives.
  waits: null     # Whether the env takes one step for each press, and stands still in between.
  speed: 1.0      # The share of real time at which it starts. The keys - and + change it.
  device: null    # Your own device, as module:function. It is given each observation, and returns an action or None.
  port: 0         # The page's port on this machine. With 0, any free one is used.

# Every reward model has these, yours too.
reward_model:
  env_weight: null         # The env's share of the reward, from 0 to 1. With null it is 0. For a bonus it is a plain weight.
  normalize_returns: null  # Whether to divide by the running deviation of the discounted return. With null it does for an on-policy agent.
  terms: {}                # Further terms to add, each with a _target_, its own keys and a weight.

# What counts as reaching the goal, where the task has one.
success:
  conditions: null  # A list, each with columns, centre, radii and perhaps minus. With null they are inferred, and with [] there are none.
  examples: null    # A file in which each row is a state of success, in place of the demonstrations' ends.
  marks: null       # A file of episodes marked as successes and failures, to which the goal is fitted.

# How the best checkpoint is chosen by validation rollouts, and when the run stops. null: the recipe chooses.
selection:
  by: null               # What ranks the policies: closeness, inferred_success, or the env's own success.
  stop: null             # Whether the run stops early.
  episodes: null         # How many episodes a whole validation has.
  episode_steps: null    # After how many steps such an episode is cut.
  least_steps: null      # Before this many env steps, only the clone is validated and no run stops.
  interval: 2000         # The least number of env steps between two validations.
  interval_share: 0.06   # The interval is also at least this share of the steps so far.
  rest: 3                # After a new best, and for this many times its validation's steps, only a policy that could end the run is validated to the end.
  rest_after_loss: null  # The interval is also at least this many times the last validation's steps.
  margin: null           # By what share of the expert's closeness a policy must beat the clone.
  depth: 0.2             # An inferred success counts in full within this share of the goal's radius, and half at its edge.
  enough: 0.95           # The share of the expert's closeness at which the run stops.
  gain: 0.01             # The least gain, as such a share, that renews the patience.
  patience: null         # How many env steps the run waits for a gain, for each unit of share that it lacks.
  patience_share: 0.75   # It waits at least this share of the steps that the last gain took to come.

# The constants from which a recipe derives the keys that are left null or auto.
recipe:
  least_horizon: 25             # The horizon, 1 / (1 - gamma), at a time scale of 0.
  horizon_growth: 8             # How much the horizon grows with each step of the time scale.
  most_horizon: 100             # The longest horizon.
  n_step_growth: 0.6            # How much agent.n_step grows, from 1, with each step of the time scale.
  most_n_step: 8                # The largest agent.n_step.
  n_step_share: 0.125           # agent.n_step_share, where the recipe chooses agent.n_step.
  episode_horizons: 8           # A training episode of a gait lasts this many horizons, or twice that, and so on.
  arrival_margin: 2.5           # With a goal, it lasts this many times the steps that the typical demonstration takes to arrive.
  most_steps: 150000            # The budget of a run that stops by itself.
  fixed_steps: 100000           # The budget of any other.
  least_steps: 15000            # selection.least_steps, where the time allows ten times as many.
  expected_steps: 50000         # The length for which the schedule of a run that stops by itself is made.
  warm_start_updates: 1000      # The updates of a warm start.
  cloning_updates: 2000         # The fewest updates of agent=bc.
  cloning_updates_per_step: 1.0 # Its updates for each demonstrated step.
  most_cloning_updates: 20000   # Its most updates.
  goal_cloning_updates: 10000   # The updates of either, where the task has a goal.
  reward_updates: 3             # A discriminator's updates in a round.
  on_policy_reward_updates: 16  # The same, under an on-policy agent.
  updates_per_step: 0.5         # SAC's agent.updates_per_step.
  demo_share: 0.12              # guidance.demo_share.
  residual_scale: 0.2           # agent.residual_scale.
  patience: 300000              # selection.patience.
  most_observed: 64             # With n observed numbers beyond this, agent.observation_gain is this over n.
  visit_memory: 10000           # The nearest-neighbour reward's memory, where batches have no demonstration rows.
  validation_steps: 5000        # About how many steps a whole validation has.
  least_episodes: 5             # Its fewest episodes, if the budget has room.
  most_episodes: 25             # Its most episodes.
  validation_share: 0.1         # The largest share of the budget that it may take.
  clone_margin: 0.02            # selection.margin for a gait. With a goal it is 0.
  goal_rest: 3                  # selection.rest_after_loss with a goal. For a gait it is 0.
  goal_steps: 400000            # The budget where success ranks the policies.
  goal_residual_steps: 250000   # The same for a residual that is paid for nearing the goal.
  goal_residual_scale: 0.4      # agent.residual_scale there.
  goal_updates_per_step: 0.25   # agent.updates_per_step there.
  goal_patience: 600000         # selection.patience there.
  goal_validation_episodes: 50  # selection.episodes, where success ranks the policies.
  goal_retargeting_steps: 20000 # guidance.retargeting_steps, where the demonstrations can be retargeted.
  goal_retargeting_share: 0.4   # The largest share of the budget that this may take.
  style_steps: 300000           # The budget where the env's reward is mixed in.
  motion_gamma: 0.93            # agent.gamma for env=robot.
  motion_steps: 150000          # Its budget.
  motion_episode_steps: 100     # How long its training episodes are.
  motion_validation_episodes: 10  # selection.episodes there.
  motion_rest: 3                # selection.rest_after_loss there.
  robust_gamma: 0.96            # agent.gamma there, with env.randomize or for a clip that sprints.
  robust_steps: 200000          # The budget with env.randomize.
  rl_horizons: 5                # Where the method does not imitate, an episode lasts this many horizons.
  rl_gammas: [0.95, 0.995]      # The least and the greatest agent.gamma that follows from that.
  rl_n_step: 3                  # agent.n_step there.

schedule:
  log_every: null         # How many env steps lie between two rows of metrics. With null it is a fiftieth of the run.
  evaluate_every: null    # The same for evaluations. With null it is a tenth.
  checkpoint_every: null  # The same for checkpoints. With null it is a tenth.
  video_every: null       # The same for clips, of which one is also made at the end. With null, none is made.
  episodes: 2             # How many episodes each evaluation along the way plays.
  final_episodes: 10      # How many episodes the evaluation that gives the run's score plays.

hydra:
  # Hydra would write its files before a job could refuse a folder that holds a run.
  output_subdir: null
  job:
    name: train
    chdir: false
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}-${imitation.folder_name:${name},${hydra.runtime.choices.env}}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S}-${imitation.folder_name:null,sweep}
    subdir: ${imitation.job_folder:}
  callbacks:
    sweep:
      _target_: imitation.cli.sweeps.SweepStart
  help:
    template: |
      usage: imitate train [-m] [group=option ...] [key=value ...]
             imitate train resume=RUN [steps=MORE]

      groups:
        env            hopper walker2d halfcheetah ant humanoid cartpole pendulum acrobot mountaincar
                       lunarlander bipedalwalker bipedalwalker_hardcore pong minigrid
                       metaworld fetch pusht robot gym none
        agent          sac ppo td3 ddpg dqn bc dagger iq bco r2d2 choice
        reward_model   gail_proximity gail airl gcl red pwil pdeil sqil proximity ot density csil mce
                       trex drex preferences rnd icm ngu saved env success constant tracking
                       goal
        guidance       bc none
        policy         mlp cnn gmm rnn flow diffusion
        discriminator  mlp cnn shaped
        logger         local wandb tensorboard
        experiment     gail gail_published rl_toolkit rl_toolkit_halfcheetah di_engine_cartpole
                       di_engine_walker2d di_engine_lunarlander di_engine_pong tianshou_hardcore
                       minigrid_ngu
        search         gail
        hydra/launcher basic joblib submitit_slurm submitit_local ray

      common keys:
        steps minutes keep goal seed name device env.num_envs demos.path demos.episodes demos.stride
        demos.columns demos.fps reward_model.env_weight reward_model.reward_type
        discriminator.spectral_norm discriminator.gradient_penalty

      examples:
        imitate train env=walker2d demos.path=mine.npz
        imitate train env=robot env.model=h1.xml demos.path=walk.npz
        imitate train env=pendulum agent=ppo guidance=none
        imitate train -m seed=0,1,2 agent=sac,ppo logger=wandb hydra/launcher=joblib
        imitate train env=ant --cfg job    # print every key and its value
