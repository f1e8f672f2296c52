defaults: [gail_proximity, _self_]  # The default reward, with all of its keys.

terms:
  gentle:
    _target_: gentle.Gentle
    weight: 0.5
