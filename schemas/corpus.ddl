doc_id string,
text string,
split string,
meta map<string,string>,
versions array<struct<annotator:string,entities:array<struct<start:int,end:int,type:string,fragments:array<struct<start:int,end:int>>,confidence:float,attributes:map<string,string>,concepts:array<string>,voters:array<string>>>,relations:array<struct<type:string,head:int,tail:int,confidence:float,attributes:map<string,string>,symmetric:boolean,voters:array<string>>>,role:string,status:string,types:array<string>,unknown:array<struct<start:int,end:int>>,alternatives:array<struct<start:int,end:int,type:string>>,concept_relations:array<struct<type:string,head:string,tail:string,attributes:map<string,string>>>>>,
sentences array<struct<start:int,end:int>>,
tokens array<struct<start:int,end:int,lemma:string,pos:string,chunk:string>>,
format_version int
