nvcomp: [present, absent]
