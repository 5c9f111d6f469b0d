"""For each field of a mark, the headings that may stand for it, as `table.key` spells them. Best first."""

START = ("start", "starttime", "begin", "begintime", "onset", "tmin", "from", "beginn", "début", "inicio")
END = ("end", "endtime", "stop", "stoptime", "offset", "tmax", "finish", "to", "ende", "fin")
LENGTH = ("duration", "length", "dur", "len", "dauer", "durée", "duración")
# In a transcript, who speaks is the label and what they say is the comment.
_WORDS = ("text", "transcript")
LABEL = (
    *("label", "speaker", "speakername", "speakerid", "who", "name"),
    *_WORDS,
    *("annotation", "jingle", "title", "class", "eventlabel", "description"),
)
COMMENT = ("comment", "comments", "note", "notes", *_WORDS)
RECORDING = ("recording", "recordingname", "file", "filename", "filepath", "path", "audio", "audiofile")
