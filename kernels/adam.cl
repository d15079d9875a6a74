/* Adam (Kingma and Ba, 2015), after scaling the gradient down to a length of at most `clip`. */

/* One group. */
KERNEL gradient_length(global const float *gradient, int count, global float *length)
{
    local float scratch[GROUP_SIZE];
    lanes squares = 0;
    FOR_LINE (i, count) {
        lanes derivative = within(load(gradient + i), i, count);
        squares += derivative * derivative;
    }
    float sum = group_sum(lane_sum(squares), scratch);
    if (ITEM == 0) *length = sqrt(sum);
}

/* `moments` holds the first moments, then the second. The host has folded the corrections for
 * their bias into `rate` and `epsilon`. Parameters marked in `by_muon` are left for that kernel. */
KERNEL adam(global float *parameters, global const float *gradient, global float *moments,
            int count, global const float *length, float clip, float rate, float epsilon,
            float beta1, float beta2, global const int *by_muon)
{
    int i = (int)get_global_id(0);
    if (i >= count) return;
    float derivative = *length > clip ? gradient[i] * (clip / *length) : gradient[i];
    float first = beta1 * moments[i] + (1 - beta1) * derivative;
    float second = beta2 * moments[count + i] + (1 - beta2) * derivative * derivative;
    moments[i] = first;
    moments[count + i] = second;
    if (!by_muon[i]) parameters[i] -= rate * first / (sqrt(second) + epsilon);
}
