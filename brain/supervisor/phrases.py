"""Everything that the supervisor says to a human, in English and in French."""

_PHRASES = {
    # Message forms
    "escalation": ("🔴 BRAIN ESCALATION", "🔴 BRAIN ESCALADE"),
    "update": ("✅ BRAIN UPDATE — {text}", "✅ BRAIN UPDATE — {text}"),
    "info": ("💬 BRAIN INFO — {text}", "💬 BRAIN INFO — {text}"),
    "context": ("Context: {text}", "Contexte : {text}"),
    "question": ("Decision required: {text}", "Décision requise : {text}"),
    "impact": ("Impact: {text}", "Impact : {text}"),
    "reply": ("→ Reply {options}", "→ Réponds {options}"),
    "with-a-note": (
        "To add a note, reply with your answer, a comma and your words.",
        "Pour ajouter une note, réponds avec ton choix, une virgule et ton texte.",
    ),
    "yes": ("YES", "OUI"),
    "no": ("NO", "NON"),
    "defer": ("DEFER", "DEFER"),
    "asked-by": ("asked by {session}", "question de {session}"),
    "is-deferred": ("deferred until {when}", "différée jusqu'au {when}"),
    "asker-waits": ("the session waits for the answer", "la session attend la réponse"),
    "more": ("and {count} earlier; see `brain log`", "et {count} avant ; voir `brain log`"),
    # Replies
    "recorded": ("✅ {id}: {detail} is recorded.", "✅ {id} : {detail} est enregistré."),
    "deferred": ("✅ {id}: deferred until {detail}.", "✅ {id} : différé jusqu'au {detail}."),
    "already-answered": (
        "{id} was already answered: {detail}.",
        "{id} a déjà sa réponse : {detail}.",
    ),
    "already-expired": ("{id} expired before this answer.", "{id} a expiré avant cette réponse."),
    "already-withdrawn": ("{id} no longer applies.", "{id} n'a plus lieu d'être."),
    "not-an-option": ("{id} takes one of: {detail}.", "{id} attend une réponse parmi : {detail}."),
    "cannot-sign": (
        "{id} is still open: the supervisor has no listed key to sign your answer with.",
        "{id} reste ouverte : le superviseur n'a pas de clé autorisée pour signer ta réponse.",
    ),
    "needs-terminal": (
        "{id} is still open: a yes signs a seal, so it needs a terminal or the page, and your key.",
        "{id} reste ouverte : un oui signe un sceau, il faut un terminal ou la page, et ta clé.",
    ),
    "replaced": ("{id}: a later answer replaces this.", "{id} : une réponse plus récente prévaut."),
    "no-such-question": (
        "This repository has no question {id}.",
        "Ce dépôt n'a pas de question {id}.",
    ),
    "help": (
        "Answer with /yes ID, /no ID or /defer ID, or reply to the question. /status lists them.",
        "Réponds par /yes ID, /no ID ou /defer ID, ou en citant la question. Voir /status.",
    ),
    # SUPERVISOR-STATE.md
    "page-note": (
        "Updated by the supervisor only. Do not edit by hand.",
        "Mis à jour par supervisor uniquement. Ne pas éditer manuellement.",
    ),
    "sessions": ("Active sessions", "Sessions actives"),
    "sessions-columns": ("Session|Mode|Claim|Since", "Session|Mode|Claim|Depuis"),
    "pending": ("Pending decisions", "Décisions en attente"),
    "pending-columns": (
        "ID|Type|Context|Asked on|Expires on",
        "ID|Type|Contexte|Posée le|Expire le",
    ),
    "history": ("Escalation history — 7 days", "Historique escalades — 7 jours"),
    "history-columns": (
        "Date|Type|Human decision|Resolution",
        "Date|Type|Décision humaine|Résolution",
    ),
    "state-answered": ("answered by {by}", "réponse de {by}"),
    "state-expired": ("expired", "expirée"),
    "state-withdrawn": ("withdrawn", "retirée"),
    # Events that make an update
    "session.started": ("Session {session} opened", "Session {session} ouverte"),
    "session.ended": ("Session {session} closed", "Session {session} fermée"),
    "claim.granted": ("{session} holds {scopes}", "{session} détient {scopes}"),
    "claim.released": ("{session} released {scopes}", "{session} libère {scopes}"),
    "claim.landed": (
        "The work of {session} landed: {scopes}",
        "Travail de {session} intégré : {scopes}",
    ),
    "claim.handed_off": (
        "HANDOFF {session} → {to}: {scopes}",
        "HANDOFF {session} → {to} : {scopes}",
    ),
    "claim.preempted": (
        "Claim conflict settled ({session} gives up {scopes})",
        "Conflit BSI résolu ({session} libère {scopes})",
    ),
    "claim.contest_lost": (
        "Claim conflict settled ({session} waits for {scopes})",
        "Conflit BSI résolu ({session} attend {scopes})",
    ),
    "claim.taken_over": (
        "The stale claim of {session} on {scopes} was taken over",
        "Le claim périmé de {session} sur {scopes} est repris",
    ),
    "claim.evicted": (
        "The claim of {session} on {scopes} was released by someone else",
        "Le claim de {session} sur {scopes} est libéré par un tiers",
    ),
    "conflict.predicted": (
        "Merge conflict ahead between {branches}: {files}",
        "Conflit de merge à venir entre {branches} : {files}",
    ),
    "can-combine": (". They can be combined", ". Les deux peuvent être combinées"),
    "cannot-combine": (". They cannot be combined", ". Les deux ne peuvent pas être combinées"),
    "work.handed_back": (
        "A landing handed back {branch}: {reason}",
        "La branche {branch} est rendue à son agent : {reason}",
    ),
    "task.dispatched": (
        "Task {task} of {mission} goes to {session}",
        "La tâche {task} de {mission} revient à {session}",
    ),
    "mode.changed": ("Mission {mission} is now in {to}", "La mission {mission} passe en {to}"),
    "binding.notified": ("{message}", "{message}"),
    "decision.expired": ("{id} expired unanswered", "{id} a expiré sans réponse"),
    "decision.withdrawn": ("{id} no longer needs an answer", "{id} n'attend plus de réponse"),
}

# The ledger words its own questions in English. These are their (context, question, impact).
FRENCH_QUESTIONS = {
    "tie": (
        "{waiter} conteste {held}, détenu par {holders}. Leurs modes ont la même priorité.",
        "Donner {wanted} à {waiter}{taking} ?",
        "OUI : {holders} attend à son tour. NON : {waiter} continue d'attendre.",
    ),
    "invariant": (
        "{waiter} conteste {held}, détenu par {holders}. Un Invariant est concerné.",
        "Donner {wanted} à {waiter}{taking} ?",
        "OUI : {holders} attend à son tour. NON : {waiter} continue d'attendre.",
    ),
    "deadlock": (
        "Ces sessions s'attendent en cercle : {cycle}.",
        "Retirer {held} à {holders}, pour que {waiter} avance ?",
        "OUI : {holders} perd son claim. NON : {waiter} quitte la file.",
    ),
    "stale": (
        "Le claim de {holders} a expiré sans rien à intégrer.",
        "Libérer {held} pour {waiter} ?",
        "OUI : le claim périmé est supprimé. NON : {waiter} quitte la file.",
    ),
    "change": (
        "{context}",
        "Autoriser la modification de {changes} ?",
        "OUI autorise ce contenu exact, au commit comme au push.{crossing}{sealing}",
    ),
    "release": (
        "Un agent le demande.",
        "Libérer {held}, détenu par {holders} ?",
        "OUI : d'autres peuvent le modifier, même si ce travail n'est pas intégré.",
    ),
    "unknown-pattern": (
        "Pattern inconnu. {context}",
        "Supprimer l'enregistrement {record} du registre ?",
        "OUI : la prochaine passe le supprime. NON : il reste tel quel.",
    ),
}
FRENCH_CLAUSES = {
    "taking": ", et retirer tout {held} à {holders}",
    "crossing": " Il entre dans {held}, que {holders} garde.",
    "sealing": " Les agents se fieront ensuite à {seals}. S'il faut signer, c'est en terminal.",
}
"""Each is there only if a yes does that too."""


def has_phrase(name: str) -> bool:
    return name in _PHRASES


def phrase(language: str, name: str, /, **fields: object) -> str:
    english, french = _PHRASES[name]
    return (french if language == "fr" else english).format(**fields)
