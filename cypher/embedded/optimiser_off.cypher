// With the optimiser on, LadybugDB 0.22 loses the sort in `WITH ... ORDER BY ... LIMIT ... RETURN collect(...)`.
CALL enable_plan_optimizer=false
