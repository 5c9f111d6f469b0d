"""For each field of a mark, the headings that may stand for it, as `table.key` spells them. Best first."""

START = ("start", "starttime", "begin", "begintime", "onset", "tmin", "from", "beginn", "début", "inicio")
END = ("end", "endtime", "stop", "stoptime", "offset", "tmax", "finish", "ende", "fin")
# It may also name who is spoken to, so it is the end only where there is no other, and no length.
TO = ("to",)
LENGTH = ("duration", "length", "dur", "len", "dauer", "durée", "duración")
# In a transcript, who speaks is the label and what they say is the comment.
LABEL = (
    *("label", "name", "speaker", "speakername", "speakerid", "text", "annotation", "jingle", "title"),
    *("class", "eventlabel", "who", "description", "transcript"),
)
COMMENT = ("comment", "comments", "note", "notes", "text", "transcript")
RECORDING = ("recording", "recordingname", "file", "filename", "filepath", "path", "audio", "audiofile")
