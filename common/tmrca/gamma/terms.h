/* The coefficients that cell.h takes at each step and site. This is both C and OpenCL C. */
#ifndef COALPIPE_TMRCA_GAMMA_TERMS_H
#define COALPIPE_TMRCA_GAMMA_TERMS_H

enum direction { FORWARD, BACKWARD, DIRECTIONS };

/* A step's jump, in each pass. */
enum { JUMP_FLAT, JUMP_BY_MEAN, JUMP_BY_SHOCK, REST_SHAPE, REST_RATE, JUMP_TERMS };

/* A site adds to the shape and the shock of a pair that differs at it, and to the rate of a pair
 * that shares its allele. Evidence has these parts too. */
enum { ADD_SHAPE, ADD_RATE, ADD_SHOCK, SITE_TERMS };

/* The head has hidden units, and yields the logarithms of the mean and of the shape. */
enum { HEAD_INPUTS = 4, HEAD_UNITS = 4, HEAD_MEAN = HEAD_UNITS, HEAD_SHAPE, HEAD_BIASES };
enum { HEAD_WEIGHTS = 2 + HEAD_UNITS * (HEAD_INPUTS + 2) };

struct step_coefficients {
    float jump[DIRECTIONS][JUMP_TERMS];
    float exposure; /* added to the rate of a pair that is observed throughout the step */
    float bias[HEAD_BIASES];
};

struct site_coefficients {
    float adds[SITE_TERMS];
};

#endif
