"""The members of each public class that the manual names, and so promises."""

MEMBERS = {
    "Adam": "__init__ minimize",
    "AdversarialRewardModel": "objective",
    "Agent": "setup learn with_cloning needs replays state context",
    "Batch": "observations actions returns discounts next_observations ended is_demo",
    "Buffer": "draw all __getitem__",
    "Discriminator": "__init__ forward",
    "Episode": "observations actions rewards next_observations terminated quality weight "
    "interventions",
    "Experience": "rollout batches",
    "LoadedReward": "__call__ logits differentiable",
    "Need": "DEMO_ACTIONS DEMO_REWARDS BOUNDED_ACTIONS CONTINUOUS_ACTIONS DISCRETE_ACTIONS "
    "LOG_PROBS REPLAY",
    "Policy": "act act_on_batch distribution make_encoder reset",
    "RewardFunction": "__init__ forward",
    "RewardModel": "setup fit learn annotate observe schedule state demos needs context "
    "imitates reads_demos",
    "Run": "path summary config metrics policy reward make_env",
    "Stream": "normal uniform integers",
    "Transitions": "observations actions next_observations env_rewards terminated truncated "
    "is_demo notes ended",
}
