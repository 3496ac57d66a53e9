// Who holds what: the claims, a box that answers for one path, and the lines of a shared file.

import { PROJECT, get } from "../api.js";
import { h } from "../dom.js";
import { region } from "../live.js";
import { badge, card, chips, empty, findings, firstFew, keyed, mono, muted, said } from "../parts.js";
import { table, who } from "../parts.js";
import { when } from "../time.js";

const MOST_CLAIMS = 12;
const isWhole = (claim) => claim.footprints.some((each) => each.whole_file);

function lineRanges(claim) {
  const ranges = claim.lines.map(([first, last]) => (first === last ? first : `${first}-${last}`));
  const noun = /^\d+$/.test(ranges.join()) ? "line" : "lines";
  return isWhole(claim) ? "the whole file" : ranges.length ? `${noun} ${ranges.join(", ")}` : "";
}

function claimsTable(claims) {
  const row = (claim) =>
    keyed([claim.session, claim.scope, claim.access].join(), [
      mono(claim.scope),
      [
        badge(claim.state),
        claim.access === "read" && muted(" read"),
        claim.access === "shared" && muted(` shared: ${lineRanges(claim)}`),
        claim.provisional && muted(" provisional"),
      ],
      who(claim.session),
      said(claim.intent),
      when(claim.expires_at),
    ]);
  return table(["Scope", "State", "Session", "Intent", "Expires"], claims.map(row));
}

export function claimsCard(claims) {
  const body = claims.length
    ? firstFew(claims, MOST_CLAIMS, claimsTable)
    : empty("No claims. An agent takes one with `brain claim`.");
  return card("Claims", { count: claims.length }, body);
}

/** One track for each session, all to one scale. The ledger does not know a file's length. */
function lineMap(path, sharers) {
  const end = Math.max(...sharers.flatMap((claim) => claim.lines.map(([, last]) => last)), 1);
  const share = (lines) => `${(100 * lines) / end}%`;
  const mark = (kind) => ([first, last]) =>
    h(`rect.${kind}`, { x: share(first - 1), width: share(last - first + 1), height: "100%" });
  const track = (claim) => [
    who(claim.session),
    h(
      "svg",
      { role: "img", "aria-label": `${claim.session}: ${lineRanges(claim)}` },
      claim.footprints.map((each) => each.uncommitted.map(mark("uncommitted"))),
      claim.footprints.map((each) => each.committed.map(mark("committed"))),
    ),
    muted(lineRanges(claim)),
  ];
  const legend = muted(`lines 1 to ${end}; solid is committed`);
  return h("figure.lines", { "data-key": path }, h("figcaption", mono(path), legend), sharers.map(track));
}

/** Of the files that at least so many sessions have lines in. */
function lineMaps(claims, fewest) {
  const files = new Map();
  for (const claim of claims.filter((each) => each.lines?.length)) {
    files.set(claim.scope, [...(files.get(claim.scope) ?? []), claim]);
  }
  return [...files].filter(([, all]) => all.length >= fewest).map((each) => lineMap(...each));
}

export function sharedFilesCard(claims) {
  const maps = lineMaps(claims, 2);
  return maps.length > 0 && card("Shared files", { count: maps.length }, firstFew(maps, 4, (m) => m));
}

const unclaimed = (path, matches) =>
  h("p.empty", matches.length ? "Nobody holds any of them." : [mono(path), " is unclaimed."]);

export function pathBox() {
  const draw = ({ paths: [{ path, claims, matches }], findings: remarks }) => [
    findings(remarks),
    matches.length > 0 && h("div.row", muted("Paths that end so:"), firstFew(matches, 8, chips)),
    claims.length ? firstFew(claims, MOST_CLAIMS, claimsTable) : unclaimed(path, matches),
    firstFew(lineMaps(claims, 1), 4, (maps) => maps),
  ];
  const answer = region(draw, { placeholder: null });
  const attributes = { "aria-label": "Path", placeholder: "src/auth/token.py", spellcheck: "false" };
  const input = h("input.path", { ...attributes, input: refresh });

  async function refresh() {
    const path = input.value.trim();
    answer.element.hidden = !path;
    if (path) await answer.show(get(`${PROJECT}/who`, { path }));
  }

  refresh();
  return { element: card("Who holds a path", { aside: input }, answer.element), refresh };
}
