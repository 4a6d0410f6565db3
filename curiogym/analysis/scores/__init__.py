"""From trial tables to scores, differences, effects, power, the scorecard and the audit."""
