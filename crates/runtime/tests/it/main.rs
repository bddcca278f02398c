mod crons;
