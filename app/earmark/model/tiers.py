"""The tiers that Earmark itself puts marks on."""

JINGLES_TIER = "Jingles"
REPEATS_TIER = "Repeats"
CHAPTERS_TIER = "Chapters"
SPEAKERS_TIER = "Speakers"
SOUNDS_TIER = "Sounds"
NOTES_TIER = "Notes"
