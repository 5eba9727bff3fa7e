CREATE TABLE marts.support_load AS
SELECT
    CAST(t.opened_at AS DATE) AS opened_date,
    t.topic,
    COUNT(*) AS ticket_count,
    AVG(EXTRACT(EPOCH FROM t.solved_at - t.opened_at) / 3600) AS hours_to_solve
FROM staging.tickets t
GROUP BY CAST(t.opened_at AS DATE), t.topic;
