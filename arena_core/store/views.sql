-- The SQL interface. The views are made anew after every migration, so a change here needs one.

CREATE VIEW v_runs AS
SELECT r.id AS run_id, j.name, j.theme, iif(r.part = 'whole', j.mode, r.mode) AS mode,
    iif(r.part = 'whole', j.status, r.status) AS status,
    iif(r.part = 'whole', j.stopped_reason, r.stopped_reason) AS stopped_reason,
    iif(r.part = 'whole', j.outcome, r.outcome) AS outcome,
    iif(r.part = 'whole', j.leader, r.leader) AS leader,
    iif(r.part = 'whole', j.score, r.score) AS leader_score,
    (SELECT count(*) FROM scenario WHERE run_id = r.id AND entrants IS NOT NULL) AS scenarios,
    (SELECT count(*) FROM contestant WHERE run_id = r.id AND rejected IS NULL) AS contestants,
    coalesce(i.cost_usd, (SELECT total(cost_usd) FROM call WHERE run_id = r.id)) AS cost_usd,
    iif(r.part = 'whole', j.budget_usd, i.budget_usd) AS budget_usd, j.simulated, j.imported,
    nullif(r.job_id, r.id) AS training_id, r.round AS iteration,
    iif(r.part = 'whole', j.started_at, r.started_at) AS started_at,
    iif(r.part = 'whole', j.finished_at, r.finished_at) AS finished_at
FROM run r JOIN job j ON j.id = r.job_id LEFT JOIN imported i ON i.id = r.id;

CREATE VIEW v_trainings AS
SELECT j.id AS training_id, j.name, j.theme, j.status, j.stopped_reason, j.outcome,
    j.score AS holdout_gain,
    (SELECT count(*) FROM run WHERE job_id = j.id) AS runs,
    coalesce(i.cost_usd, (SELECT total(cost_usd) FROM call WHERE job_id = j.id)) AS cost_usd,
    j.budget_usd, j.simulated, j.imported, j.started_at, j.finished_at
FROM job j LEFT JOIN imported i ON i.id = j.id WHERE j.kind = 'training' AND NOT j.deleted;

CREATE VIEW v_scenarios AS
SELECT s.run_id, s.position AS scenario, s.category,
    coalesce((SELECT body FROM long_text WHERE name = json_extract(s.spec, '$.question')),
        json_extract(s.spec, '$.question')) AS question,
    coalesce((SELECT body FROM long_text WHERE name = json_extract(s.spec, '$.productContext')),
        json_extract(s.spec, '$.productContext')) AS context,
    coalesce((SELECT body FROM long_text WHERE name = json_extract(s.spec, '$.reference')),
        json_extract(s.spec, '$.reference')) AS reference,
    coalesce((SELECT body FROM long_text WHERE name = json_extract(s.spec, '$.rubric')),
        json_extract(s.spec, '$.rubric')) AS rubric,
    CASE WHEN json_type(s.spec, '$.vars') = 'object' THEN (
        SELECT json_group_object(key, coalesce(body, value))
        FROM json_each(s.spec, '$.vars') LEFT JOIN long_text ON name = value
    ) END AS vars,
    json_extract(s.spec, '$.origin') AS origin
FROM scenario s JOIN run r ON r.id = s.run_id WHERE s.entrants IS NOT NULL;

CREATE VIEW v_answers AS
SELECT a.run_id, a.scenario, s.category,
    coalesce((SELECT body FROM long_text WHERE name = json_extract(s.spec, '$.question')),
        json_extract(s.spec, '$.question')) AS question,
    a.contestant_id, json_extract(c.spec, '$.label') AS contestant,
    json_extract(c.spec, '$.modelId') AS model, json_extract(c.spec, '$.techniqueId') AS technique,
    a.status, a.failure AS error, g.verdict,
    CASE g.verdict WHEN 'resolve' THEN 100 WHEN 'parcial' THEN 50 WHEN 'nao' THEN 0 END AS score,
    g.explanation, g.failed_check, a.truncated, a.latency_ms, a.tokens_in, a.tokens_out,
    CASE WHEN a.cost_known THEN a.cost_usd END AS cost_usd,
    a.provider, j.simulated, nullif(r.job_id, r.id) AS training_id, c.carried,
    a.text AS answer, a.repeat, a.reused
FROM trial a
LEFT JOIN grade g ON g.criterion = '' AND (g.run_id, g.scenario, g.contestant_id, g.repeat)
    = (a.run_id, a.scenario, a.contestant_id, a.repeat)
JOIN run r ON r.id = a.run_id
JOIN job j ON j.id = r.job_id
JOIN scenario s ON s.run_id = a.run_id AND s.position = a.scenario
JOIN contestant c ON c.run_id = a.run_id AND c.id = a.contestant_id;

CREATE VIEW v_duels AS
SELECT run_id, scenario, a AS contestant_a, b AS contestant_b,
    CASE outcome WHEN 'a' THEN a WHEN 'b' THEN b END AS winner,
    outcome, order1, order2, explanation1, explanation2
FROM duel;

CREATE VIEW v_calls AS
SELECT c.job_id, j.kind, c.run_id, c.role, c.model, c.provider, c.status, c.failure,
    CASE WHEN c.accuracy != 'unknown' THEN c.cost_usd END AS cost_usd,
    CASE WHEN c.accuracy = 'unknown' THEN c.reserved_usd ELSE 0 END AS uncertain_usd,
    c.accuracy, c.tokens_in, c.tokens_out, c.latency_ms, j.simulated, c.started_at,
    c.cached_tokens, c.cache_write_tokens, c.cache_saved_usd
FROM call c JOIN job j ON j.id = c.job_id
WHERE c.reused_from IS NULL
    AND (c.status = 'ok' OR c.cost_usd > 0 OR c.tokens_out > 0 OR c.accuracy = 'unknown');

CREATE VIEW v_prompt_versions AS
SELECT p.id AS prompt_id, p.name, v.version, v.version = p.version AS latest,
    (SELECT group_concat(label, ', ') FROM prompt_label
        WHERE prompt_id = p.id AND version = v.version) AS labels,
    v.note, v.run_id, v.model, v.score, v.confirmed, v.simulated, v.created_at, v.body
FROM prompt p JOIN prompt_version v ON v.prompt_id = p.id;

CREATE VIEW v_reviews AS
SELECT r.run_id, r.scenario, r.contestant_id,
    CASE WHEN r.text = a.text THEN g.verdict END AS judge_verdict,
    r.verdict AS human_verdict, r.blind, r.note, r.created_at, r.repeat,
    nullif(r.person, '') AS person
FROM review r JOIN trial a USING (run_id, scenario, contestant_id, repeat)
LEFT JOIN grade g ON g.criterion = '' AND (g.run_id, g.scenario, g.contestant_id, g.repeat)
    = (a.run_id, a.scenario, a.contestant_id, a.repeat);

CREATE VIEW v_grades AS
SELECT g.run_id, g.scenario, g.contestant_id, g.repeat, nullif(g.criterion, '') AS criterion,
    g.verdict, g.explanation, g.quote, g.failed_check, g.failure,
    EXISTS (SELECT 1 FROM choice c, json_each(c.value) one
        WHERE c.job_id = g.run_id AND c.name = 'criteria'
            AND json_extract(one.value, '$.name') = g.criterion
            AND json_extract(one.value, '$.veto')) AS veto,
    g.overruled
FROM grade g
WHERE (g.verdict IS NOT NULL OR g.failure IS NOT NULL);

CREATE VIEW v_reliability AS
SELECT run_id, scenario, contestant_id, count(*) AS tries, sum(verdict = 'resolve') AS resolved,
    avg(CASE verdict WHEN 'resolve' THEN 100 WHEN 'parcial' THEN 50 ELSE 0 END) AS score,
    min(verdict) != max(verdict) AS wavers
FROM v_grades WHERE criterion IS NULL AND verdict IS NOT NULL
GROUP BY run_id, scenario, contestant_id;

CREATE VIEW v_turns AS
SELECT t.run_id, t.scenario, t.contestant_id, t.repeat, m.key AS position,
    json_extract(m.value, '$.turn') AS turn, json_extract(m.value, '$.role') AS role,
    json_extract(m.value, '$.text') AS text, json_extract(m.value, '$.calls') AS tool_calls,
    json_extract(m.value, '$.tool') AS tool, json_extract(m.value, '$.latencyMs') AS latency_ms,
    json_extract(m.value, '$.costUsd') AS cost_usd,
    json_extract(m.value, '$.turn') IS g.turn AS decided
FROM trial t JOIN json_each(t.messages) m
LEFT JOIN grade g ON g.criterion = '' AND (g.run_id, g.scenario, g.contestant_id, g.repeat)
    = (t.run_id, t.scenario, t.contestant_id, t.repeat);

CREATE VIEW v_suites AS
SELECT s.id AS suite_id, s.name, a.run_id AS approved_run_id, s.baseline_id AS baseline_run_id,
    a.created_at AS approved_at, a.note, b.planned_scenarios AS scenarios,
    (SELECT json_extract(spec, '$.modelId') FROM contestant WHERE run_id = b.id) AS model,
    (SELECT avg(score) FROM v_reliability WHERE run_id = b.id) AS score,
    (SELECT count(*) FROM suite_check c JOIN run r ON r.id = c.run_id WHERE c.suite_id = s.id)
        AS checks,
    l.id AS last_run_id, l.outcome AS last_outcome, l.score AS last_score,
    l.started_at AS last_checked_at, s.created_at
FROM suite s JOIN approval a ON a.baseline_id = s.baseline_id JOIN job b ON b.id = s.baseline_id
LEFT JOIN job l ON l.id = (
    SELECT j.id FROM suite_check c JOIN job j ON j.id = c.run_id
    WHERE c.suite_id = s.id AND NOT j.deleted ORDER BY j.started_at DESC LIMIT 1
);

CREATE VIEW v_audit AS
SELECT a.at, nullif(a.person, '') AS person, a.source AS identified_by, a.action, a.subject_id,
    coalesce(a.subject, nullif(j.name, '')) AS subject, a.detail,
    CASE WHEN a.action = 'job.started' THEN (
        SELECT group_concat(receiver, ', ') FROM (
            SELECT DISTINCT model || coalesce(' (' || provider || ')', '') AS receiver FROM call
            WHERE job_id = j.id AND reused_from IS NULL AND model NOT GLOB 'demo/*' ORDER BY 1
        )
    ) END AS providers
FROM audit a LEFT JOIN job j ON j.id = a.subject_id;
