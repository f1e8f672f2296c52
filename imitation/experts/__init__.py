"""Whatever `expert=` names, as something that acts in an env."""
