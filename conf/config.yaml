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
objective: null  # What a sweeper maximises: a key of the summary, such as success_rate. With null it is the score, else closeness, else the return, else the held-out loss, negated.
init: null     # An earlier run, or a policy file, whose policy this run starts from.
expert: null   # Whom agent=dagger asks: a run, module:function, a Stable-Baselines3 .zip, or scripted.
vecnormalize: null  # The VecNormalize file of an expert's .zip, or none. With null it is looked for beside the zip.
steps: null    # The run's budget of env steps, counted over all envs. With null, imitation stops by itself within 150,000, and other methods take 100,000, as does imitation where the env reports success.
keep: null     # Which policy the run ends with: best (by closeness) or last. With null, imitation keeps the best, and other methods the last. Cloning's best is by held-out loss.
device: cpu    # Where the networks are: cpu, cuda, cuda:1 or auto.
threads: 1     # How many threads torch uses. Networks this small gain nothing from more.
compile: auto  # Whether updates run as compiled code: true, false, or auto for wherever that saves time.

demos:
  path: null                 # The demonstrations: a file, a folder, a pattern or a Minari id. With null, the bundled ones are used.
  episodes: null             # The first N. null: all of a file, or bundled_episodes.
  stride: 1                  # Keep only every k-th transition.
  held_out: 0.0              # The share of episodes, rounded down, that is set aside to judge the policy.
  bundled: null              # The name of the bundled ones. The env chooses.
  bundled_episodes: null     # How many of them a run uses. The env chooses.
  # How to read them. null: as their names and shapes suggest.
  fields:
    observations: null       # Where the observations are. Each field takes a key, a pattern, a column's number, a range, or a list of them, and [] for none.
    next_observations: null  # Where the observations after each step are.
    actions: null            # Where the actions are, in the units that the env takes.
    rewards: null            # Where the rewards are. They give the score's reference.
    terminations: null       # The flags that say that the env ended the episode.
    truncations: null        # The flags that say that the episode ran out of time.
    dones: null              # The flags that mark either kind of end.
    continues: null          # A mask that is 0 at an episode's end, or in padding.
    starts: null             # Where episodes start, as flags or as row numbers.
    lengths: null            # Where the episodes' lengths are.
    episode_ids: null        # The column that names each row's episode.
    step_numbers: null       # The column that gives each row's place in its episode.
    tasks: null              # The column that names each row's task. Where there are several, the task becomes the observation's last number.
  cameras: null              # Which pictures are parts of the observations: true, false, or a list of their names.
  image_size: null           # Resize each picture to [height, width].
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
  columns: []                # Which of the env's columns each of the file's observed numbers is, in the file's order.
  terminated: null           # Whether the env ended the episodes. null: as the file and the audit say.
  repair: true               # Make the repairs that the audit is sure of.
  verify: true               # Judge the file against the env's own steps, and refuse what the env contradicts.

schedule:
  log_every: null         # How many env steps lie between two rows of metrics. With null, a run has about 50.
  evaluate_every: null    # How many env steps lie between two evaluations. With null, a run has 10.
  checkpoint_every: null  # How many env steps lie between two checkpoints. With null, a run has 10.
  video_every: null       # How many env steps lie between two clips. One is also made at the end. With null, none is made.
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
                       metaworld fetch pusht gym none
        agent          sac ppo td3 ddpg dqn bc dagger iq bco r2d2 choice
        reward_model   gail_proximity gail airl gcl red pwil pdeil sqil proximity ot density csil mce
                       trex drex preferences rnd icm ngu saved env success constant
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
        steps keep seed name device env.num_envs demos.path demos.episodes demos.stride
        reward_model.reward_type reward_model.normalize_returns
        discriminator.spectral_norm discriminator.gradient_penalty

      examples:
        imitate train env=walker2d demos.path=mine.npz
        imitate train env=pendulum agent=ppo guidance=none
        imitate train -m seed=0,1,2 agent=sac,ppo logger=wandb hydra/launcher=joblib
        imitate train env=ant --cfg job    # print every key and its value
