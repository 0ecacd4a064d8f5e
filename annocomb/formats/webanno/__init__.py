"""INCEpTION and WebAnno: TSV 3, UIMA CAS as XMI or JSON, and whole projects."""
