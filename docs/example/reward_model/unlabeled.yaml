defaults: [gail, _self_]  # All of GAIL's keys.

_target_: unlabeled.Unlabeled
good_share: 0.3
