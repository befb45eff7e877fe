-- What users see: outcomes with the edits applied. An edit to '' makes a field unknown.
CREATE VIEW records AS
SELECT
    p.url_id AS id,
    u.url,
    CASE WHEN e.deleted = 1 THEN 'skipped' WHEN p.verdict = 'kept' THEN coalesce(e.label, 'kept') ELSE p.verdict END
        AS verdict,
    CASE WHEN e.deleted = 1 THEN 'deleted'
         WHEN p.verdict = 'kept' AND e.label = 'irrelevant' THEN 'marked_irrelevant'
         ELSE p.reason END AS reason,
    coalesce(original.whole_url, original.url) AS same_as,
    p.score,
    p.matched,
    nullif(coalesce(e.title, p.title), '') AS title,
    CASE WHEN p.verdict = 'kept' AND coalesce(e.deleted, 0) = 0 AND coalesce(e.label, 'kept') = 'kept'
         THEN coalesce(e.text, c.text) END AS text,
    nullif(coalesce(e.author, p.author), '') AS author,
    nullif(coalesce(e.published, p.published), '') AS published,
    nullif(coalesce(e.source, p.source), '') AS source,
    nullif(coalesce(e.language, p.language), '') AS language,
    p.keywords,
    p.images,
    coalesce(parent.whole_url, parent.url) AS parent,
    u.depth,
    p.link_count,
    p.image_count,
    r.pagerank,
    p.status,
    p.change,
    p.found_at,
    p.fetched_at,
    p.changed_at,
    p.extra,
    p.detail,
    p.verdict AS crawl_verdict,
    e.label,
    u.host_id,
    u.whole_url -- if `url` is only its start
FROM pages p
JOIN urls u ON u.id = p.url_id
LEFT JOIN edits e ON e.url_id = p.url_id
LEFT JOIN contents c ON c.url_id = p.url_id
LEFT JOIN ranks r ON r.url_id = p.url_id
LEFT JOIN urls original ON original.id = p.same_as_id
LEFT JOIN urls parent ON parent.id = u.parent_id;
